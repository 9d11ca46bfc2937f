//! Fitting a mixture to the dataset, and scoring it on rows that it has not seen.

use super::columns;
use super::dataset::Dataset;
use crate::linalg;
use crate::numbers::lanes::load_lanes;
use crate::numbers::memory::{copy, head, head_mut};
use crate::statistics::mixture::{MAX_COMPONENTS, Mixture, Shrinkage, Workspace};
use crate::{Real, Stream};

/// The rows fall into this many folds, and a fit leaves out one of them.
pub(super) const FOLDS: usize = 4;

/// The most experts that this many rows can support.
pub(super) const fn most_experts(rows: usize, width: usize) -> usize {
    match rows.checked_div(10 * width) {
        Some(0) | None => 1,
        Some(experts) if experts < MAX_COMPONENTS => experts,
        Some(_) => MAX_COMPONENTS,
    }
}

pub(super) struct Fitter<'m, T> {
    pub data: Dataset<'m, T>,
    /// The latest fit.
    pub joint: Mixture<'m, T>,
    /// How hard an expert's noise is pulled toward independence: 1 is as hard as one row would for
    /// each summary.
    pub pull: T,
    pub sums: &'m mut [T],
    rng: Stream,
}

impl<'m, T: Real> Fitter<'m, T> {
    pub const fn memory_len(experts: usize, width: usize) -> usize {
        Mixture::<T>::memory_len(2 * experts + 1, width)
    }

    pub fn new(data: Dataset<'m, T>, experts: usize, rng: Stream, mut memory: &'m mut [T]) -> Self {
        Self {
            joint: Mixture::new(experts, data.width, &mut memory),
            data,
            pull: T::ONE,
            sums: memory,
            rng,
        }
    }

    /// Fits `experts` components to the rows outside fold `fold`.
    #[inline(never)]
    pub fn fit(&mut self, experts: usize, fold: usize) {
        let Dataset { free, width, .. } = self.data;
        self.joint.len = 0;
        for _ in 0..experts {
            let centre = self
                .data
                .rows()
                .nth(self.rng.index(self.data.len()))
                .unwrap_or_default();
            // Narrow in position and wide in summaries, so the first step clusters by position alone.
            self.joint.push(T::ONE, |mean, factor| {
                copy(mean, centre);
                factor.fill(T::ZERO);
                for (column, sd) in linalg::rows_mut(factor)
                    .filter_map(<[T]>::last_mut)
                    .enumerate()
                {
                    *sd = T::of(if column < free { 0.1 } else { 1000.0 });
                }
            });
        }
        let rows = self
            .data
            .rows()
            .enumerate()
            .filter(|(index, _)| index % FOLDS != fold)
            .map(|(_, row)| (T::ONE, row));
        let [points, white] = &mut columns();
        let mut workspace = Workspace {
            sums: self.sums,
            points,
            white,
        };
        // A step costs more the wider the rows, and narrow ones are the slower to settle.
        let steps = if experts == 1 {
            1
        } else {
            (160 / width.max(1)).clamp(10, 24)
        };
        for _ in 0..steps {
            self.joint.em_step(
                rows.clone(),
                Shrinkage::Conditional(free, self.pull),
                T::from_usize(width / 2 + 1),
                &mut workspace,
            );
        }
    }

    /// The mean log likelihood of the rows in fold `fold`. `marginal` is scratch space.
    #[inline(never)]
    pub fn held_out_score(&self, fold: usize, marginal: &mut Mixture<'_, T>) -> T {
        marginal.copy_from(&self.joint);
        let [points, white] = &mut columns();
        let points = head_mut(points, self.data.width);
        let (mut rows, mut score) = (self.data.rows().skip(fold).step_by(FOLDS), T::ZERO);
        let count = T::from_usize(rows.len());
        loop {
            let len = load_lanes(points, &mut rows);
            if len == 0 {
                return score / count;
            }
            let ln_likelihood = self.joint.ln_density(T::ONE, points, white)
                - marginal.ln_density(T::ONE, head(points, marginal.dim), white);
            score = head(&ln_likelihood.0, len)
                .iter()
                .fold(score, |score, &term| score + term);
        }
    }
}
