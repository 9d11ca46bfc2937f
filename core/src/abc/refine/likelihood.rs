//! Several fits, averaged into a likelihood of the position.

use super::experts::{FOLDS, Fitter, most_experts};
use super::scales::Scales;
use super::{MAX_COLUMNS, Objection, columns};
use crate::linalg::{self, triangle_len};
use crate::math::{exp, ln, sqrt};
use crate::numbers::lanes::{get_lane, set_lane};
use crate::numbers::memory::{collect, copy, head, head_mut, take};
use crate::statistics::mixture::{Component, LnSum, MAX_COMPONENTS, Mixture};
use crate::{LANES, Lanes, Real};

/// The numbers of experts that are tried.
const LADDER: [usize; 4] = [1, 4, 16, MAX_COMPONENTS];

/// The number with which clipped summaries are compared with standardised ones.
const TRIAL: usize = 16;

/// The average of `f(u, observed) / f(u)` over one fit for each fold that is left out.
pub(super) struct Likelihood<'m, T> {
    /// Each fit's `f(u)`.
    marginals: [Mixture<'m, T>; FOLDS],
    /// Each fit's `f(u | observed)`. With `scales` there is none, and the first is from a trial
    /// without them.
    pub conditionals: [Mixture<'m, T>; FOLDS],
    /// Each fit's `ln f(observed)`.
    ln_evidence: [T; FOLDS],
    /// If there are any, the fits are of standardised summaries, and are kept whole in `joints`.
    scales: Option<Scales<'m, T>>,
    joints: [Mixture<'m, T>; FOLDS],
    /// The squared Mahalanobis distance of the observed summaries from the experts that best explain
    /// them, for each conditional.
    misses: [T; FOLDS],
}

impl<'m, T: Real> Likelihood<'m, T> {
    pub const fn memory_len(experts: usize, free: usize, width: usize) -> usize {
        Mixture::<T>::memory_len(2 * FOLDS * experts, free)
            + Mixture::<T>::memory_len(FOLDS * experts, width)
    }

    /// `scales` are used if they predict better. `experts` is the most that there is memory for.
    pub fn fit(
        fitter: &mut Fitter<'_, T>,
        scales: Option<Scales<'m, T>>,
        experts: usize,
        mut memory: &'m mut [T],
    ) -> Result<Self, Objection> {
        let (free, width) = (fitter.data.free, fitter.data.width);
        let mut mixtures = |dim| core::array::from_fn(|_| Mixture::new(experts, dim, &mut memory));
        let mut likelihood = Self {
            marginals: mixtures(free),
            conditionals: mixtures(free),
            ln_evidence: [T::ZERO; FOLDS],
            scales: None,
            joints: mixtures(width),
            misses: [T::ZERO; FOLDS],
        };
        let rows = fitter.data.len();
        let mut most = most_experts(rows, width);
        if let Some(scales) = scales {
            if likelihood.try_scales(fitter, &scales, TRIAL.min(most)) {
                // These experts are steadied less, and each needs more rows.
                (likelihood.scales, most) = (Some(scales), most_experts(rows / 3, width));
            } else {
                fitter.pull = T::ONE;
                fitter.data.reload();
            }
        }
        if likelihood.scales.is_none() {
            fitter.data.clip();
        }
        let mut best = (0, -T::INFINITY);
        // More experts are taken for as long as they predict the left-out rows better.
        for count in LADDER.map(|count| count.min(most)) {
            if count > best.0 {
                let score = likelihood.score(fitter, count);
                if score.partial_cmp(&best.1) != Some(core::cmp::Ordering::Greater) {
                    break;
                }
                likelihood.adopt(0, fitter).ok_or(Objection::NoFit)?;
                best = (count, score);
            }
        }
        for fold in 1..FOLDS {
            fitter.fit(best.0, fold);
            likelihood.adopt(fold, fitter).ok_or(Objection::NoFit)?;
        }
        Ok(likelihood)
    }

    /// Fits all but the first fold, and scores that.
    fn score(&mut self, fitter: &mut Fitter<'_, T>, experts: usize) -> T {
        fitter.fit(experts, 0);
        // The last marginal is free until the last fit.
        fitter.held_out_score(0, &mut self.marginals[FOLDS - 1])
    }

    /// Whether standardised summaries are predicted better than clipped ones. It leaves the fitter
    /// set up for the former, and the trial of the latter as the first conditional.
    fn try_scales(
        &mut self,
        fitter: &mut Fitter<'_, T>,
        scales: &Scales<'_, T>,
        experts: usize,
    ) -> bool {
        let to_beat = fitter.data.clip() + self.score(fitter, experts) + scales.optimism;
        let is_adopted = self.adopt(0, fitter).is_some();
        fitter.data.reload();
        let ln_jacobian = fitter.data.change(|row| scales.standardise(row));
        // Noise that is the same everywhere is well measured, and strong correlations need that.
        fitter.pull = T::of(0.1);
        is_adopted
            && [1, experts]
                .into_iter()
                .any(|count| self.score(fitter, count) + ln_jacobian > to_beat)
    }

    /// Takes the fitter's mixture as the fit that leaves out `fold`.
    fn adopt(&mut self, fold: usize, fitter: &mut Fitter<'_, T>) -> Option<()> {
        let Fitter { joint, sums, .. } = fitter;
        self.marginals.get_mut(fold)?.copy_from(joint);
        if self.scales.is_some() {
            self.joints.get_mut(fold)?.copy_from(joint);
            return (joint.len > 0).then_some(());
        }
        let conditional = self.conditionals.get_mut(fold)?;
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
        *self.ln_evidence.get_mut(fold)? = largest + ln(total);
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
        *self.misses.get_mut(fold)? = misfit;
        (conditional.len > 0).then_some(())
    }

    /// How far the observed summaries lie from the experts that best explain them, as a normal score.
    pub fn misfit(&self) -> T {
        let fits = self
            .conditionals
            .iter()
            .filter(|mixture| mixture.len > 0)
            .count();
        let degrees = T::from_usize(self.joints[0].dim - self.marginals[0].dim);
        let ratio = self.misses.into_iter().sum::<T>() / (degrees * T::from_usize(fits));
        // The cube root of a chi-square is nearly normal (Wilson and Hilferty 1931).
        let variance = T::of(2.0 / 9.0) / degrees;
        (exp(ln(ratio) / T::of(3.0)) - T::ONE + variance) / sqrt(variance)
    }

    /// The log likelihood up to a constant. `scratch` is as long as `points`.
    pub fn ln_at(
        &self,
        points: &[Lanes<T, LANES>],
        scratch: &mut [Lanes<T, LANES>],
    ) -> Lanes<T, LANES> {
        let numerators = match &self.scales {
            Some(scales) => self.ln_joints(scales, points),
            None => {
                let mut numerators = self.ln_evidence.map(Lanes::splat);
                for (numerator, conditional) in numerators.iter_mut().zip(&self.conditionals) {
                    *numerator += conditional.ln_density(T::ONE, points, scratch);
                }
                numerators
            }
        };
        let mut sum = LnSum::default();
        for (numerator, marginal) in numerators.into_iter().zip(&self.marginals) {
            sum.add(numerator - marginal.ln_density(T::ONE, points, scratch));
        }
        sum.ln()
    }

    /// Each fit's `ln f(u, observed)`, where the observed summaries' standardised values depend on u.
    #[inline(never)]
    fn ln_joints(
        &self,
        scales: &Scales<'_, T>,
        points: &[Lanes<T, LANES>],
    ) -> [Lanes<T, LANES>; FOLDS] {
        let width = self.joints[0].dim;
        let [rows, white] = &mut columns();
        let (rows, mut ln_jacobians) = (head_mut(rows, width), Lanes::ZERO);
        for lane in 0..LANES {
            let mut row = [T::ZERO; MAX_COLUMNS];
            get_lane(points, lane, &mut row);
            ln_jacobians.set(lane, scales.standardise(head_mut(&mut row, width)));
            set_lane(rows, lane, &row);
        }
        self.joints
            .each_ref()
            .map(|joint| joint.ln_density(T::ONE, rows, white) + ln_jacobians)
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
