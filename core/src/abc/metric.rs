//! How far simulated summaries are from the observed ones.

use super::pool::{Layout, Row};
use crate::math::asinh;
use crate::numbers::lanes::{load_lanes, native_or};
use crate::numbers::memory::{collect, copy, rows, rows_mut, take};
use crate::sort::select_by;
use crate::{LANES, Lanes, Real, simd};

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

/// How much of the scaled distance stays in the learnt one, so that a summary which looks useless
/// now cannot drift unseen, and only an exact match is at distance 0.
const SCALED_SHARE: f64 = 0.05;

pub(super) struct Metric<'m, T> {
    /// What each summary's difference is multiplied by.
    pub gains: &'m mut [T],
    /// For the learnt distance, one row of coefficients on the features for each thing predicted.
    pub coefficients: &'m mut [T],
    /// The length of those rows: 0 until they are learnt, s for the clipped differences alone, and
    /// more with their squares or products.
    pub features: usize,
    /// The number of those rows.
    pub targets: usize,
    /// A pointer, so that a program which lends no table does not link it.
    measure_learnt: Option<Measure<T, LANES>>,
}

type Measure<T, const L: usize> =
    fn(&Metric<'_, T>, &[Lanes<T, L>], &[T], &mut [Lanes<T, L>]) -> Lanes<T, L>;

impl<'m, T: Real> Metric<'m, T> {
    pub fn new(summaries: usize, memory: &mut &'m mut [T]) -> Self {
        let gains = take(memory, summaries);
        gains.fill(T::ONE);
        Self {
            gains,
            coefficients: &mut [],
            features: 0,
            targets: 0,
            measure_learnt: None,
        }
    }

    pub fn make_learnable(&mut self, coefficients: &'m mut [T]) {
        coefficients.fill(T::ZERO);
        self.coefficients = coefficients;
        self.measure_learnt = Some(measure_learnt);
    }

    /// The distance in each lane. `scratch` is as long as the summaries.
    #[inline]
    pub fn measure<const L: usize>(
        &self,
        summaries: &[Lanes<T, L>],
        observed: &[T],
        scratch: &mut [Lanes<T, L>],
    ) -> Lanes<T, L> {
        if let Some(native) = self.measure_learnt.filter(|_| self.features > 0) {
            let measure: Measure<T, L> = measure_learnt;
            return native_or(&native, measure)(self, summaries, observed, scratch);
        }
        simd::run(
            #[inline(always)]
            || {
                let mut square = Lanes::ZERO;
                for difference in self.differences(summaries, observed) {
                    square += difference * difference;
                }
                square.sqrt()
            },
        )
    }

    #[inline(always)]
    fn differences<const L: usize>(
        &self,
        summaries: &[Lanes<T, L>],
        observed: &[T],
    ) -> impl Iterator<Item = Lanes<T, L>> {
        summaries.iter().zip(observed).zip(&*self.gains).map(
            #[inline(always)]
            |((&summary, &observed), &gain)| (summary - observed) * gain,
        )
    }

    /// Measures stored rows again, after the distance has changed.
    pub fn remeasure(
        &self,
        values: &mut [T],
        layout: Layout,
        observed: &[T],
        [summaries, scratch]: &mut [&mut [Lanes<T, LANES>]; 2],
    ) {
        for group in values.chunks_mut((LANES * layout.width()).max(1)) {
            let mut stored = rows(group, layout.width()).map(|values| layout.row(values).summaries);
            load_lanes(summaries, &mut stored);
            let distances = self.measure(summaries, observed, scratch);
            for (values, distance) in rows_mut(group, layout.width()).zip(distances.0) {
                copy(
                    values,
                    &[if distance.is_nan() {
                        T::INFINITY
                    } else {
                        distance
                    }],
                );
            }
        }
    }

    /// Sets each gain from its summary's spread over some rows, if it has any.
    pub fn scale_to<'a>(
        &mut self,
        rows: impl Iterator<Item = Row<'a, T>> + Clone,
        scratch: &mut [T],
    ) {
        for (index, gain) in self.gains.iter_mut().enumerate() {
            let column = rows
                .clone()
                .filter_map(|row| row.summaries.get(index).copied());
            *gain = spread(column, scratch).map_or(*gain, |spread| T::ONE / spread);
        }
    }
}

fn measure_learnt<T: Real, const L: usize>(
    metric: &Metric<'_, T>,
    summaries: &[Lanes<T, L>],
    observed: &[T],
    clipped: &mut [Lanes<T, L>],
) -> Lanes<T, L> {
    simd::run(
        #[inline(always)]
        || {
            let mut square = Lanes::ZERO;
            for (difference, clipped) in metric.differences(summaries, observed).zip(&mut *clipped)
            {
                *clipped = difference.map(
                    #[inline(always)]
                    |x| soft_clip(x),
                );
                let share = *clipped * T::of(SCALED_SHARE);
                square += share * share;
            }
            for row in rows(metric.coefficients, metric.features).take(metric.targets) {
                let (linear, products) = row.split_at_checked(clipped.len()).unwrap_or_default();
                let (mut prediction, are_squares) = (Lanes::ZERO, products.len() == linear.len());
                let mut products = products.iter();
                for (index, (&feature, &coefficient)) in clipped.iter().zip(linear).enumerate() {
                    let partners = clipped.get(if are_squares { index } else { 0 }..=index);
                    let mut slope = Lanes::splat(coefficient);
                    for (&other, &coefficient) in
                        partners.unwrap_or_default().iter().zip(&mut products)
                    {
                        slope += other * coefficient;
                    }
                    prediction += feature * slope;
                }
                square += prediction * prediction;
            }
            square.sqrt()
        },
    )
}

/// Nearly the identity within a few units, and logarithmic beyond, so that outliers cannot rule a fit.
#[inline(always)]
pub(super) fn soft_clip<T: Real>(x: T) -> T {
    T::of(3.0) * asinh(x * T::of(1.0 / 3.0))
}

/// A robust standard deviation of as many values as `scratch` holds: from the median absolute
/// deviation, or from the mean one if most values tie. `None` if all do.
pub(super) fn spread<T: Real>(values: impl Iterator<Item = T>, scratch: &mut [T]) -> Option<T> {
    let values = collect(values, scratch);
    let middle = values.len() / 2;
    let centre = select_by(values, middle, T::lt)?;
    for value in &mut *values {
        *value = (*value - centre).abs();
    }
    let mean = values.iter().copied().sum::<T>() / T::from_usize(values.len());
    let usable = |spread: &T| *spread >= T::MIN_POSITIVE && spread.is_finite();
    [select_by(values, middle, T::lt)? * T::of(1.4826), mean]
        .into_iter()
        .find(usable)
}
