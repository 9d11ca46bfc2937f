//! Mixtures fitted to the dataset, reduced to a likelihood of the position.

use super::dataset::Dataset;
use super::{Columns, MAX_COLUMNS, Objection};
use crate::linalg::{self, triangle_len};
use crate::math::{exp, ln, sqrt};
use crate::numbers::lanes::load_lanes;
use crate::numbers::memory::{collect, copy, head, head_mut, take};
use crate::statistics::mixture::{Component, LnSum, MAX_COMPONENTS, Mixture, Shrinkage, Workspace};
use crate::{LANES, Lanes, Real, Stream};

/// How many mixtures are averaged. Each leaves out a different share of the rows.
const FITS: usize = 4;

/// The most experts that this many rows can support.
const fn most_experts(rows: usize, width: usize) -> usize {
    match rows.checked_div(10 * width) {
        Some(0) | None => 1,
        Some(experts) if experts < MAX_COMPONENTS => experts,
        Some(_) => MAX_COMPONENTS,
    }
}

pub(super) const fn memory_len(rows: usize, free: usize, summaries: usize) -> usize {
    // Sized for a single free parameter, which allows the most experts.
    let experts = most_experts(rows, 1 + summaries);
    Mixture::<f32>::memory_len(2 * experts + 1, free + summaries)
        + Mixture::<f32>::memory_len(2 * FITS * experts, free)
}

/// The average over the fits of `f(u, observed) / f(u)`.
pub(super) struct Likelihood<'m, T> {
    /// Each fit's `f(u)`.
    pub marginals: [Mixture<'m, T>; FITS],
    /// Each fit's `f(u | observed)`.
    pub conditionals: [Mixture<'m, T>; FITS],
    /// Each fit's `ln f(observed)`.
    ln_evidence: [T; FITS],
    /// How far the observed summaries lie from the experts that best explain them, as a normal score.
    pub misfit: T,
}

impl<'m, T: Real> Likelihood<'m, T> {
    pub fn fit(
        data: &Dataset<'_, T>,
        table_rows: usize,
        rng: Stream,
        mut memory: &'m mut [T],
    ) -> Result<Self, Objection> {
        let capacity = most_experts(table_rows, data.width);
        if data.len() < 20 * data.width {
            return Err(Objection::TooFewRows);
        }
        let mut mixtures =
            || core::array::from_fn(|_| Mixture::new(capacity, data.free, &mut memory));
        let mut likelihood = Self {
            marginals: mixtures(),
            conditionals: mixtures(),
            ln_evidence: [T::ZERO; FITS],
            misfit: T::ZERO,
        };
        let mut fitter = Fitter {
            data,
            rng,
            joint: Mixture::new(capacity, data.width, &mut memory),
            sums: memory,
            lanes: [[Lanes::ZERO; MAX_COLUMNS]; 2],
        };

        // More experts are taken for as long as they predict the left-out rows better.
        let most = most_experts(data.len(), data.width);
        let (mut experts, mut best, mut misfit) = (0, -T::INFINITY, T::ZERO);
        for candidate in [1, 4, 16, MAX_COMPONENTS].map(|count| count.min(most)) {
            if candidate == experts {
                break;
            }
            fitter.fit(candidate, 0);
            let score = fitter.held_out_score(0, &mut likelihood.marginals[1]);
            if score.partial_cmp(&best) != Some(core::cmp::Ordering::Greater) {
                break;
            }
            misfit = likelihood.adopt(0, &mut fitter).ok_or(Objection::NoFit)?;
            (experts, best) = (candidate, score);
        }
        for fit in 1..FITS {
            fitter.fit(experts, fit);
            misfit += likelihood.adopt(fit, &mut fitter).ok_or(Objection::NoFit)?;
        }
        // The cube root of a chi-square is nearly normal (Wilson and Hilferty 1931).
        let degrees = T::from_usize(data.width - data.free);
        let variance = T::of(2.0 / 9.0) / degrees;
        let root = exp(ln(misfit / (degrees * T::from_usize(FITS))) / T::of(3.0));
        likelihood.misfit = (root - T::ONE + variance) / sqrt(variance);
        Ok(likelihood)
    }

    /// Takes the fitter's mixture as fit number `fit`. Returns the squared Mahalanobis distance of
    /// the observed summaries, averaged over the experts by how well they explain them.
    fn adopt(&mut self, fit: usize, fitter: &mut Fitter<'_, '_, T>) -> Option<T> {
        let Fitter { joint, sums, .. } = fitter;
        let conditional = self.conditionals.get_mut(fit)?;
        leading_marginal(joint, self.marginals.get_mut(fit)?);
        let free = conditional.dim;
        let mut explained = heapless::Vec::<_, MAX_COMPONENTS>::new();
        for expert in joint.iter() {
            explained
                .push(
                    Conditioned::new(expert, free, sums).map_or((-T::INFINITY, T::ZERO), |c| {
                        (c.ln_weight, c.squared_distance)
                    }),
                )
                .ok()?;
        }
        let largest = explained
            .iter()
            .map(|&(ln_weight, _)| ln_weight)
            .reduce(T::at_least)?;
        let total: T = explained
            .iter()
            .map(|&(ln_weight, _)| exp(ln_weight - largest))
            .sum();
        *self.ln_evidence.get_mut(fit)? = largest + ln(total);
        conditional.len = 0;
        let mut misfit = T::ZERO;
        for (expert, &(ln_weight, squared_distance)) in joint.iter().zip(&explained) {
            let weight = exp(ln_weight - largest) / total;
            if weight > T::of(1e-5) {
                misfit += weight * squared_distance;
                let conditioned = Conditioned::new(expert, free, sums)?;
                conditional.push(weight, |mean, factor| {
                    conditioned.write(expert, mean, factor)
                });
            }
        }
        conditional.reweigh(|component| component.weight);
        (conditional.len > 0).then_some(misfit)
    }

    /// The log likelihood up to a constant.
    pub fn ln_at(
        &self,
        points: &[Lanes<T, LANES>],
        scratch: &mut [Lanes<T, LANES>],
    ) -> Lanes<T, LANES> {
        let mut sum = LnSum::default();
        for ((marginal, conditional), &ln_evidence) in self
            .marginals
            .iter()
            .zip(&self.conditionals)
            .zip(&self.ln_evidence)
        {
            sum.add(
                conditional.ln_density(T::ONE, points, scratch)
                    - marginal.ln_density(T::ONE, points, scratch)
                    + ln_evidence,
            );
        }
        sum.ln()
    }
}

struct Fitter<'a, 'm, T> {
    data: &'a Dataset<'a, T>,
    rng: Stream,
    joint: Mixture<'m, T>,
    sums: &'m mut [T],
    lanes: [Columns<T>; 2],
}

impl<T: Real> Fitter<'_, '_, T> {
    /// Fits `experts` components to the rows outside fold `fold`.
    fn fit(&mut self, experts: usize, fold: usize) {
        let Dataset { free, width, .. } = *self.data;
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
            .filter(|(index, _)| index % FITS != fold)
            .map(|(_, row)| (T::ONE, row));
        let [points, white] = &mut self.lanes;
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
                Shrinkage::Conditional(free),
                T::from_usize(width / 2 + 1),
                &mut workspace,
            );
        }
    }

    /// The summed log likelihood of the rows in fold `fold`. `marginal` is scratch space.
    fn held_out_score(&mut self, fold: usize, marginal: &mut Mixture<'_, T>) -> T {
        leading_marginal(&self.joint, marginal);
        let [points, white] = &mut self.lanes;
        let points = head_mut(points, self.data.width);
        let (mut rows, mut score) = (self.data.rows().skip(fold).step_by(FITS), T::ZERO);
        loop {
            let len = load_lanes(points, &mut rows);
            if len == 0 {
                return score;
            }
            let ln_likelihood = self.joint.ln_density(T::ONE, points, white)
                - marginal.ln_density(T::ONE, head(points, marginal.dim), white);
            score = head(&ln_likelihood.0, len)
                .iter()
                .fold(score, |score, &term| score + term);
        }
    }
}

/// The law of the first coordinates, whose factor is the leading block of the whole one.
fn leading_marginal<T: Real>(joint: &Mixture<'_, T>, marginal: &mut Mixture<'_, T>) {
    marginal.len = 0;
    for expert in joint.iter() {
        marginal.push(expert.weight, |mean, factor| {
            copy(mean, expert.mean);
            copy(factor, expert.factor);
        });
    }
}

/// An expert factored again with its summaries first, which makes conditioning on them a solve.
struct Conditioned<'a, T> {
    factor: &'a [T],
    /// The observed summaries, whitened.
    white: &'a [T],
    ln_weight: T,
    squared_distance: T,
}

impl<'a, T: Real> Conditioned<'a, T> {
    fn new(expert: Component<'_, T>, free: usize, mut memory: &'a mut [T]) -> Option<Self> {
        let reordered = || {
            linalg::rows(expert.factor)
                .skip(free)
                .chain(linalg::rows(expert.factor).take(free))
        };
        let factor = take(&mut memory, expert.factor.len());
        for (row, a) in linalg::rows_mut(factor).zip(reordered()) {
            collect(reordered().take(row.len()).map(|b| linalg::dot(a, b)), row);
        }
        linalg::cholesky(factor).then_some(())?;
        let white = collect(expert.mean.iter().skip(free).map(|&mean| -mean), memory);
        linalg::solve(factor, white);
        let squared_distance = linalg::dot(white, white);
        let ln_volume = linalg::ln_determinant(head(factor, triangle_len(white.len())));
        Some(Self {
            factor,
            white,
            ln_weight: ln(expert.weight) - ln_volume - T::of(0.5) * squared_distance,
            squared_distance,
        })
    }

    /// Writes the law of the position given the observed summaries.
    fn write(&self, expert: Component<'_, T>, mean: &mut [T], factor: &mut [T]) {
        copy(mean, expert.mean);
        let rows = linalg::rows(self.factor).skip(self.white.len());
        for ((mean, own_row), row) in mean.iter_mut().zip(linalg::rows_mut(factor)).zip(rows) {
            *mean += linalg::dot(row, self.white);
            copy(own_row, row.get(self.white.len()..).unwrap_or_default());
        }
    }
}
