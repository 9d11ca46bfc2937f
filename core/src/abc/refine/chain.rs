//! Draws from the prior times the fitted likelihood, by an independence Metropolis chain.
//!
//! Its candidates do not depend on its state, so they are drawn and scored in lanes.

use super::experts::Fitter;
use super::{Refined, columns};
use crate::math::{ln, powf};
use crate::numbers::lanes::get_lane;
use crate::numbers::memory::{collect, head_mut, rows, rows_mut, take};
use crate::prior::Prior;
use crate::statistics::mixture::{LnSum, Shrinkage, Workspace};
use crate::{Key, LANES, Lanes, Point, Real, Streams, Vector, linalg, psis};

/// How many candidates measure the chain's efficiency.
pub(super) const PILOT: usize = 4096;

/// The most times that the guide is fitted, and the most components that it is split into.
const MOST_ROUNDS: u64 = 8;
const GUIDE_COMPONENTS: usize = 16;

pub(super) struct Candidate<P: Point> {
    theta: P,
    pub ln_target: P::Real,
    /// Target over proposal.
    pub ln_weight: P::Real,
    /// The log of a uniform draw, for the acceptance test.
    ln_unit: P::Real,
}

impl<T: Real, P: Prior<Point: Point<Real = T>>> Refined<'_, P> {
    /// An endless stream of equally weighted, nearly independent draws, the same on every call.
    pub fn draws(&self) -> impl Iterator<Item = P::Point> {
        let mut candidates = self.candidates();
        let (mut theta, mut ln_weight) = (self.space.template.clone(), -T::INFINITY);
        let next = move || {
            for candidate in candidates.by_ref().take(self.thinning) {
                if candidate.ln_unit + ln_weight < candidate.ln_weight {
                    (theta, ln_weight) = (candidate.theta, candidate.ln_weight);
                }
            }
            theta.clone()
        };
        // The warm-up covers the pilot, which is known to hold a candidate of positive density.
        core::iter::repeat_with(next).skip(PILOT.div_ceil(self.thinning.max(1)))
    }

    /// Fits the guide to weighted candidates, in rounds, until enough of them count. The fitter has
    /// finished, and lends its memory.
    #[inline(never)]
    pub(super) fn tune(&mut self, fitter: Fitter<'_, T>) {
        let (Fitter { data, sums, .. }, [points, white]) = (fitter, &mut columns());
        let (free, mut rng) = (self.space.free, self.key.child(0).stream(0));
        let mut workspace = Workspace {
            sums,
            points,
            white,
        };
        let mut memory = data.into_memory();
        let count = PILOT.min(memory.len() / free.saturating_add(1));
        let (weights, positions) = (take(&mut memory, count), take(&mut memory, count * free));
        self.guide.copy_from(&self.likelihood.conditionals[0]);
        for round in 1..=MOST_ROUNDS {
            self.weigh_candidates(self.key.child(round), weights, positions);
            let share = |weights: &[T]| {
                psis::effective_size(weights.iter().copied()) / T::from_usize(count)
            };
            if !psis::normalise(weights) || share(weights) > T::of(0.4) {
                return;
            }
            // Evening out the weights keeps a few lucky candidates from shrinking the guide onto
            // themselves. It then goes only part of the way in this round.
            for _ in 0..8 {
                if share(weights) < T::of(0.1) {
                    weights
                        .iter_mut()
                        .for_each(|weight| *weight = powf(*weight, T::of(0.75)));
                }
            }
            let weighted = weights.iter().copied().zip(rows(positions, free));
            let supported = (share(weights) * T::from_usize(count / 4 / free.max(1)))
                .to_usize()
                .min(GUIDE_COMPONENTS);
            while self.guide.len < supported && self.guide.split_heaviest(&mut rng).is_some() {}
            for _ in 0..4 {
                self.guide.em_step(
                    weighted.clone(),
                    Shrinkage::Pooled,
                    T::of(3.0),
                    &mut workspace,
                );
            }
            if self.guide.len == 0 {
                return self.guide.copy_from(&self.likelihood.conditionals[0]);
            }
        }
    }

    /// Writes a log weight and a whitened position for as many candidates as fit.
    fn weigh_candidates(&self, key: Key, ln_weights: &mut [T], positions: &mut [T]) {
        let mut positions = rows_mut(positions, self.space.free);
        for (ln_weights, first) in ln_weights
            .chunks_mut(LANES)
            .zip((0..u64::MAX).step_by(LANES))
        {
            let (points, ln_proposals) = self.propose(&mut Streams::new(key, first));
            for (lane, position) in (0..LANES).zip(&mut positions) {
                get_lane(points.as_ref(), lane, position);
            }
            let targets = self.targets(points).zip(ln_proposals.0);
            collect(
                targets.map(|((_, ln_target), ln_proposal)| ln_target - ln_proposal),
                ln_weights,
            );
        }
    }

    pub(super) fn candidates(&self) -> impl Iterator<Item = Candidate<P::Point>> {
        (0..u64::MAX).step_by(LANES).flat_map(|first| {
            let mut streams = Streams::<LANES>::new(self.key, first);
            let (points, ln_proposals) = self.propose(&mut streams);
            let scored = self
                .targets(points)
                .zip(ln_proposals.0)
                .zip(streams.unit::<T>().0);
            scored.map(|(((theta, ln_target), ln_proposal), unit)| Candidate {
                theta,
                ln_target,
                ln_weight: ln_target - ln_proposal,
                ln_unit: ln(unit),
            })
        })
    }

    /// Whitened positions, and their log density up to a constant.
    fn propose(&self, streams: &mut Streams<LANES>) -> (Positions<P>, Lanes<T, LANES>) {
        let mut all = self.space.template.filled(Lanes::ZERO);
        let mut normals = all.clone();
        let points = head_mut(all.as_mut(), self.space.free);
        let normals = head_mut(normals.as_mut(), self.space.free);
        streams.fill_normal(normals);
        // Conditionals lean toward where simulations were placed, and the guide may have lost a
        // mode. So a quarter of the candidates come from all the conditionals, much widened.
        let conditionals = self
            .likelihood
            .conditionals
            .iter()
            .filter(|mixture| mixture.len > 0);
        let share = T::of(0.25) / T::from_usize(conditionals.clone().count());
        let wide = conditionals.map(|mixture| (mixture, T::of(2.5), share));
        let sources = wide.chain([(&self.guide, T::of(1.2), T::of(0.75))]);
        let mut picks = streams.unit();
        for (mixture, inflation, share) in sources.clone() {
            mixture.draw(inflation, picks / share, normals, points);
            picks -= share;
        }
        let mut sum = LnSum::default();
        for (mixture, inflation, share) in sources {
            sum.add(mixture.ln_density(inflation, points, normals) + ln(share));
        }
        (all, sum.ln())
    }

    /// The parameters and the log target at each lane's whitened position.
    pub(super) fn targets(
        &self,
        mut all: Positions<P>,
    ) -> impl Iterator<Item = (P::Point, T)> + use<'_, T, P> {
        let (free, mut scratch) = (self.space.free, all.clone());
        let points = head_mut(all.as_mut(), free);
        let squares = points.iter().fold(Lanes::ZERO, |sum, &x| sum + x * x);
        // Outside the frame there were no rows to fit, and the particles found no mass.
        let outside = squares - self.frame.squared_radius;
        let ln_likelihoods = outside.select(
            Lanes::splat(-T::INFINITY),
            self.likelihood.ln_at(points, scratch.as_mut()),
        );
        linalg::multiply(self.frame.factor, points);
        for (coordinate, &mean) in points.iter_mut().zip(self.frame.mean) {
            *coordinate += mean;
        }
        ln_likelihoods
            .0
            .into_iter()
            .enumerate()
            .map(move |(lane, ln_likelihood)| {
                let mut theta = self.space.template.clone();
                let position = all.as_ref().iter().take(free).map(|x| x.get(lane));
                let ln_prior = self.space.ln_density(position, &mut theta);
                (theta, ln_prior + ln_likelihood)
            })
    }
}

type Positions<P> = <<P as Prior>::Point as Vector>::With<Lanes<crate::prior::RealOf<P>, LANES>>;
