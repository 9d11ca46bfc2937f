//! Draws from the prior times the fitted likelihood, by an independence Metropolis chain.
//!
//! Its candidates do not depend on its state, so they are drawn and scored in lanes.

use super::{Objection, Refined};
use crate::abc::pool::Pool;
use crate::math::{exp, ln, ln_add_exp};
use crate::numbers::lanes::load_weighted;
use crate::numbers::memory::head_mut;
use crate::prior::Prior;
use crate::statistics::mixture::LnSum;
use crate::{LANES, Lanes, Point, Real, Streams, Vector, linalg};

/// Candidates come from the fits' conditionals, which lean toward where simulations were placed and
/// so are too narrow. Half are widened a little, and half a lot.
const INFLATIONS: [f64; 2] = [1.2, 2.5];

/// How many candidates measure the chain's efficiency.
const PILOT: usize = 4096;

/// The most steps that one draw may take.
const MOST_THINNING: usize = 400;

struct Candidate<P: Point> {
    theta: P,
    ln_target: P::Real,
    /// Target over proposal.
    ln_weight: P::Real,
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

    /// Sets the thinning, and returns how much higher the log density is at refined draws than at
    /// the particles, on average.
    pub(super) fn calibrate(&mut self, population: &Pool<'_, T>) -> Result<T, Objection> {
        let (mut ln_total, mut ln_squares, mut own) = (-T::INFINITY, -T::INFINITY, T::ZERO);
        for candidate in self
            .candidates()
            .take(PILOT)
            .filter(|candidate| candidate.ln_weight.is_finite())
        {
            ln_total = ln_add_exp(ln_total, candidate.ln_weight);
            ln_squares = ln_add_exp(ln_squares, T::of(2.0) * candidate.ln_weight);
            own += exp(candidate.ln_weight - ln_total) * (candidate.ln_target - own);
        }
        let effective = exp(T::of(2.0) * ln_total - ln_squares);
        self.thinning = (T::of(4.0) * T::from_usize(PILOT) / effective).to_usize();
        if !(1..=MOST_THINNING).contains(&self.thinning) {
            return Err(Objection::NoFit);
        }

        let (mut points, mut gain) = (self.space.template.filled(Lanes::ZERO), T::ZERO);
        let mut particles = population.positions().map(|(weight, position)| {
            let mut white = self.space.template.clone();
            self.frame.whiten(position, white.as_mut());
            (weight, white)
        });
        for _ in 0..population.len.div_ceil(LANES) {
            let weights = load_weighted(points.as_mut(), &mut particles);
            for (&weight, (_, ln_target)) in weights.0.iter().zip(self.targets(points.clone())) {
                // A few particles where the fit has no mass must not decide the matter.
                gain += weight * (own - ln_target).at_most(T::from_usize(3 * self.space.free + 3));
            }
        }
        Ok(gain)
    }

    /// Whether some parameter strays half as far again from the particles' mean as they do. The true
    /// posterior is narrower than theirs, so a fit that does has lost something that they know.
    pub(super) fn strays(&self, mean: &[T], sd: &[T]) -> bool {
        // An integer that the particles agree on would only be blurred.
        if sd.iter().filter(|&&sd| sd > T::ZERO).count() < self.space.free {
            return true;
        }
        let mut excess = self.space.template.filled(T::ZERO);
        for theta in self.draws().take(500) {
            for ((excess, &value), (&mean, &sd)) in excess
                .as_mut()
                .iter_mut()
                .zip(theta.as_ref())
                .zip(mean.iter().zip(sd))
            {
                *excess += (value - mean) * (value - mean) - T::of(1.5 * 1.5) * sd * sd;
            }
        }
        excess.as_ref().iter().any(|&excess| excess > T::ZERO)
    }

    fn candidates(&self) -> impl Iterator<Item = Candidate<P::Point>> {
        (0..u64::MAX).step_by(LANES).flat_map(|first| {
            let mut streams = Streams::<LANES>::new(self.key, first);
            let mut points = self.space.template.filled(Lanes::ZERO);
            let ln_proposals = self.propose(&mut streams, &mut points);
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

    /// Draws whitened positions, and returns their log density up to a constant.
    fn propose(&self, streams: &mut Streams<LANES>, points: &mut Positions<P>) -> Lanes<T, LANES> {
        let mut normals = points.clone();
        let (points, normals) = (
            head_mut(points.as_mut(), self.space.free),
            head_mut(normals.as_mut(), self.space.free),
        );
        streams.fill_normal(normals);
        let conditionals = self.likelihood.conditionals.iter();
        let sources = conditionals
            .flat_map(|mixture| INFLATIONS.map(|inflation| (mixture, T::of(inflation))));
        let mut picks = streams.unit() * T::from_usize(sources.clone().count());
        for (mixture, inflation) in sources.clone() {
            mixture.draw(inflation, picks, normals, points);
            picks -= T::ONE;
        }
        let mut sum = LnSum::default();
        for (mixture, inflation) in sources {
            sum.add(mixture.ln_density(inflation, points, normals));
        }
        sum.ln()
    }

    /// The parameters and the log target at each lane's whitened position.
    fn targets(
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
