//! How far simulated summaries are from the observed ones.

use super::pool::{Pool, Row};
use crate::numbers::memory::{head_mut, take};
use crate::sort::select_by;
use crate::{Lanes, Real};

/// A built-in distance. Under each, an exact match is at distance 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Distance {
    /// In the summaries' own units. The default when a tolerance is given, which needs fixed units.
    Euclidean,
    /// With each summary divided by its spread under the prior. The default otherwise.
    Scaled,
    /// Refitted each generation to what the summaries say about the parameters. It needs a table,
    /// and takes the place of `Scaled` as the default when one is lent.
    Learnt,
}

pub(super) struct Metric<'m, T> {
    /// What each summary's difference is multiplied by.
    pub gains: &'m mut [T],
}

impl<'m, T: Real> Metric<'m, T> {
    pub const fn memory_len(summaries: usize) -> usize {
        summaries
    }

    pub const fn learning_len(_: usize, _: usize) -> usize {
        0
    }

    pub fn new(summaries: usize, memory: &mut &'m mut [T]) -> Self {
        let gains = take(memory, summaries);
        gains.fill(T::ONE);
        Self { gains }
    }

    /// The distance in each lane.
    #[inline(always)]
    pub fn measure<const L: usize>(
        &self,
        summaries: &[Lanes<T, L>],
        observed: &[T],
        _scratch: &mut [Lanes<T, L>],
    ) -> Lanes<T, L> {
        let mut square = Lanes::ZERO;
        for ((&summary, &observed), &gain) in summaries.iter().zip(observed).zip(&*self.gains) {
            let difference = (summary - observed) * gain;
            square += difference * difference;
        }
        square.sqrt()
    }

    /// Sets each gain from its summary's spread in a pool.
    pub fn scale_to(&mut self, pool: &Pool<'_, T>, scratch: &mut [T]) {
        for (index, gain) in self.gains.iter_mut().enumerate() {
            *gain = T::ONE / spread(pool.rows(), index, scratch);
        }
    }
}

/// A robust standard deviation of one summary, over as many rows as `scratch` holds: from the median
/// absolute deviation, or the mean one if most values tie, or 1 if all do.
pub(super) fn spread<'a, T: Real>(
    rows: impl Iterator<Item = Row<'a, T>>,
    index: usize,
    scratch: &mut [T],
) -> T {
    let column = rows.filter_map(|row| row.summaries.get(index));
    let len = scratch
        .iter_mut()
        .zip(column)
        .map(|(slot, &value)| *slot = value)
        .count();
    let values = head_mut(scratch, len);
    let centre = median(values);
    for value in &mut *values {
        *value = (*value - centre).abs();
    }
    let mean = values.iter().copied().sum::<T>() / T::from_usize(len);
    let usable = |spread: &T| *spread >= T::MIN_POSITIVE && spread.is_finite();
    [median(values) * T::of(1.4826), mean]
        .into_iter()
        .find(usable)
        .unwrap_or(T::ONE)
}

pub(super) fn median<T: Real>(values: &mut [T]) -> T {
    select_by(values, values.len() / 2, T::lt).unwrap_or(T::ZERO)
}
