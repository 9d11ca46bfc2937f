//! How each summary's noise grows and shrinks with the parameters.
//!
//! An expert's noise is constant, so it takes many experts to follow noise that is not. Dividing it
//! out first leaves them only what remains. The model is a linear trend, and a log spread that is a
//! sum of one broken line for each parameter.

use super::MAX_COLUMNS;
use super::dataset::{Dataset, Frame};
use crate::linalg::{self, triangle_len};
use crate::math::{exp, ln};
use crate::numbers::memory::{collect, copy, head, head_mut, row, row_mut, rows, rows_mut, take};
use crate::{Real, simd};

/// The evenly spaced corners of each broken line.
const KNOTS: usize = 9;

/// The most rows that the fit looks at.
const MOST_ROWS: usize = 10_000;

/// The least gain for each row, in nats, that is worth a trial.
const LEAST_GAIN: f64 = 0.25;

pub(super) struct Scales<'m, T> {
    free: usize,
    /// The frame's, which turns a whitened position back to the parameters' own axes.
    axes: &'m [T],
    /// The mean and the Cholesky factor of the rows, which hold the trend.
    mean: &'m [T],
    factor: &'m [T],
    /// The first and the last knot on each axis.
    ends: &'m [[T; 2]],
    /// At each knot of each axis, a term of each summary's log spread.
    terms: &'m mut [T],
    /// How much the log likelihood of a row gains only because the fit has seen it.
    pub optimism: T,
}

/// The knots on either side of a position on each axis, and their shares in it.
type Shares<T> = heapless::Vec<(usize, T), { 2 * MAX_COLUMNS }>;

impl<'m, T: Real> Scales<'m, T> {
    pub const fn memory_len(free: usize, summaries: usize) -> usize {
        let (width, knots) = (free + summaries, KNOTS * free);
        width + triangle_len(width) + 2 * free + 2 * knots * summaries + knots + triangle_len(knots)
    }

    /// `None` if the rows are too few to tell, or their noise is nearly constant.
    pub fn fit(
        data: &Dataset<'_, T>,
        frame: &Frame<'m, T>,
        mut memory: &'m mut [T],
    ) -> Option<Self> {
        let Dataset { free, width, .. } = *data;
        let (summaries, knots) = (width - free, KNOTS * free);
        let sample = data.rows().step_by(data.len().div_ceil(MOST_ROWS).max(1));
        let count = T::from_usize(sample.len());
        if sample.len() < 20 * knots {
            return None;
        }
        let mut scratch = [T::ZERO; MAX_COLUMNS];
        let scratch = head_mut(&mut scratch, width);
        let (mean, factor) = (
            take(&mut memory, width),
            take(&mut memory, triangle_len(width)),
        );
        simd::run(
            #[inline(always)]
            || {
                linalg::moments(
                    sample.clone().map(|row| (T::ONE, row)),
                    mean,
                    factor,
                    scratch,
                )
            },
        );
        linalg::cholesky(factor).then_some(())?;
        let ends = take(&mut memory, 2 * free).as_chunks_mut().0;
        ends.fill([T::INFINITY, -T::INFINITY]);
        for row in sample.clone() {
            for ([low, high], &x) in
                ends.iter_mut()
                    .zip(on_axes(frame.factor, row, head_mut(scratch, free)))
            {
                (*low, *high) = (low.at_most(x), high.at_least(x));
            }
        }
        let mut scales = Self {
            free,
            axes: frame.factor,
            mean,
            factor,
            ends,
            terms: take(&mut memory, knots * summaries),
            optimism: T::from_usize(knots * summaries) / count,
        };
        scales.terms.fill(T::ZERO);
        let gram = take(&mut memory, triangle_len(knots));
        scales.factor_gram(sample.clone(), gram)?;

        // A regression of the log residuals comes close. Steps that even out their sizes then make
        // better use of the large ones.
        let (sums, column) = memory.split_at_mut_checked(knots * summaries)?;
        let mut sizes = [T::ZERO; MAX_COLUMNS];
        for row in sample.clone() {
            copy(scratch, row);
            scales.standardise(scratch);
            for (size, residual) in sizes.iter_mut().zip(scratch.iter().skip(free)) {
                *size += residual.abs() / count;
            }
        }
        let mut mean_ln_spread = T::ZERO;
        for step in 0..3 {
            sums.fill(T::ZERO);
            mean_ln_spread = T::ZERO;
            for row in sample.clone() {
                mean_ln_spread += scales.add_row(row, &sizes, step == 0, sums) / count;
            }
            scales.step(gram, sums, head_mut(column, knots));
        }
        // The floor under the sizes raises the spreads a little, so this gain errs on the low side.
        let constant: T = head(&sizes, summaries).iter().map(|&size| ln(size)).sum();
        (constant - mean_ln_spread > scales.optimism + T::of(LEAST_GAIN)).then_some(scales)
    }

    /// Replaces a row's summaries by their residuals over their spreads, and returns the log of the
    /// Jacobian of that change.
    pub fn standardise(&self, row: &mut [T]) -> T {
        let mut gains = [T::ZERO; MAX_COLUMNS];
        self.standardise_with(row, &self.shares(row), &mut gains)
    }

    /// Also writes 1 over each spread to `gains`, which starts as zeros.
    fn standardise_with(&self, values: &mut [T], shares: &Shares<T>, gains: &mut [T]) -> T {
        let (position, summaries) = values.split_at_mut_checked(self.free).unwrap_or_default();
        let gains = head_mut(gains, summaries.len());
        let mut white = [T::ZERO; MAX_COLUMNS];
        let white = head_mut(&mut white, self.free);
        linalg::subtract(position, self.mean, white);
        linalg::solve(self.factor, white);
        let trends = self
            .mean
            .iter()
            .zip(linalg::rows(self.factor))
            .skip(self.free);
        for (summary, (&mean, slopes)) in summaries.iter_mut().zip(trends) {
            *summary -= mean + linalg::dot(white, slopes);
        }
        simd::run(
            #[inline(always)]
            || {
                for &(knot, share) in shares {
                    linalg::add_scaled(gains, -share, row(self.terms, summaries.len(), knot));
                }
                let ln_jacobian = gains.iter().copied().sum();
                for (summary, gain) in summaries.iter_mut().zip(gains) {
                    *gain = exp(*gain);
                    *summary *= *gain;
                }
                ln_jacobian
            },
        )
    }

    fn shares(&self, row: &[T]) -> Shares<T> {
        let (mut shares, mut scratch) = (Shares::new(), [T::ZERO; MAX_COLUMNS]);
        let position = on_axes(self.axes, row, head_mut(&mut scratch, self.free));
        let last = T::from_usize(KNOTS - 1);
        for (axis, (&x, &[low, high])) in position.iter().zip(self.ends).enumerate() {
            // Past the ends, the spread stays as it is there.
            let place = (last * (x - low) / (high - low))
                .at_least(T::ZERO)
                .at_most(last);
            let left = place.to_usize().min(KNOTS - 2);
            let (knot, share) = (KNOTS * axis + left, place - T::from_usize(left));
            // Cannot fail: there are fewer axes than columns.
            let _ = shares.extend_from_slice(&[(knot, T::ONE - share), (knot + 1, share)]);
        }
        shares
    }

    /// The Cholesky factor of the regression's normal equations, which all the summaries share.
    fn factor_gram<'a>(&self, sample: impl Iterator<Item = &'a [T]>, gram: &mut [T]) -> Option<()> {
        gram.fill(T::ZERO);
        for row in sample {
            let shares = self.shares(row);
            for (index, &(knot, share)) in shares.iter().enumerate() {
                let sums = gram.get_mut(triangle_len(knot)..)?;
                for &(other, other_share) in head(&shares, index + 1) {
                    *sums.get_mut(other)? += share * other_share;
                }
            }
        }
        // Neighbouring knots are tied by a few rows' worth, so that one with no rows follows the
        // next. The ridge settles how the axes share a constant.
        let (tie, ridge) = (T::of(3.0), T::of(0.1));
        for (knot, row) in linalg::rows_mut(gram).enumerate() {
            let (diagonal, before) = row.split_last_mut()?;
            let is_end = knot % KNOTS == 0 || knot % KNOTS == KNOTS - 1;
            *diagonal += ridge + if is_end { tie } else { tie + tie };
            if knot % KNOTS > 0 {
                *before.last_mut()? -= tie;
            }
        }
        linalg::cholesky(gram).then_some(())
    }

    /// Adds what one row asks of each log spread to `sums`, and returns the sum of those logarithms.
    fn add_row(&self, row: &[T], sizes: &[T], is_first: bool, sums: &mut [T]) -> T {
        let [mut values, mut gains] = [[T::ZERO; MAX_COLUMNS]; 2];
        let (values, shares) = (collect(row.iter().copied(), &mut values), self.shares(row));
        let ln_jacobian = self.standardise_with(values, &shares, &mut gains);
        let wishes = values.get_mut(self.free..).unwrap_or_default();
        simd::run(
            #[inline(always)]
            || {
                for ((wish, &gain), &usual) in wishes.iter_mut().zip(&gains).zip(sizes) {
                    // The floor keeps the fit from chasing the places where noise vanishes.
                    let size = wish.abs() + T::of(0.04) * usual * gain;
                    *wish = if is_first {
                        ln(size)
                    } else {
                        size.at_most(T::of(5.0)) - T::ONE
                    };
                }
                for &(knot, share) in &shares {
                    linalg::add_scaled(row_mut(sums, wishes.len(), knot), share, wishes);
                }
            },
        );
        -ln_jacobian
    }

    /// Solves for each summary's change in its terms, and makes it. `column` has room for one.
    fn step(&mut self, gram: &[T], sums: &[T], column: &mut [T]) {
        let summaries = self.mean.len() - self.free;
        for summary in 0..summaries {
            let sums = rows(sums, summaries).filter_map(|row| row.get(summary).copied());
            let change = collect(sums, column);
            linalg::solve(gram, change);
            linalg::solve_transposed(gram, change);
            let terms = rows_mut(self.terms, summaries).filter_map(|row| row.get_mut(summary));
            terms
                .zip(&*change)
                .for_each(|(term, &change)| *term += change);
        }
    }
}

/// A row's position, less the frame's mean, written to `position`.
fn on_axes<'a, T: Real>(axes: &[T], row: &[T], position: &'a mut [T]) -> &'a [T] {
    copy(position, row);
    linalg::multiply(axes, position);
    position
}
