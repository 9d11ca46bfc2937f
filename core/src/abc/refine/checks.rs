//! The run's own evidence on whether refined draws are better than the particles.

use super::chain::PILOT;
use super::{Objection, Refined};
use crate::abc::Abc;
use crate::abc::pool::Pool;
use crate::math::{exp, ln_add_exp};
use crate::numbers::lanes::load_weighted;
use crate::prior::Prior;
use crate::{LANES, Lanes, Point, Real, Vector};

/// The most steps that one draw may take.
const MOST_THINNING: usize = 400;

/// How many draws are compared with the particles.
const COMPARED: usize = 500;

impl<T: Real, P: Prior<Point: Point<Real = T>>> Refined<'_, P> {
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

    /// Whether some parameter strays half as far again from the particles' mean as they do, and in
    /// a fifth of the draws goes where none of them is. The true posterior lies within theirs, so a
    /// fit that does has lost something that they know.
    pub(super) fn strays<S: Point<Real = T>>(&self, abc: &Abc<'_, P, S>) -> bool {
        let (mean, sd) = (abc.mean(), abc.sd());
        // An integer that the particles agree on would only be blurred.
        if sd.as_ref().iter().filter(|&&sd| sd > T::ZERO).count() < self.space.free {
            return true;
        }
        let mut spans = mean.filled(Span::default());
        for (span, (&mean, &sd)) in spans
            .as_mut()
            .iter_mut()
            .zip(mean.as_ref().iter().zip(sd.as_ref()))
        {
            (span.mean, span.sd) = (mean, sd);
        }
        for particle in abc.particles() {
            for (span, &value) in spans.as_mut().iter_mut().zip(particle.theta.as_ref()) {
                let score = span.score(value);
                (span.low, span.high) = (span.low.at_most(score), span.high.at_least(score));
            }
        }
        for theta in self.draws().take(COMPARED) {
            for (span, &value) in spans.as_mut().iter_mut().zip(theta.as_ref()) {
                let (score, slack) = (span.score(value), T::of(0.1));
                span.squares += score * score;
                span.outside += usize::from(score < span.low - slack || score > span.high + slack);
            }
        }
        let most_squares = T::of(1.5 * 1.5) * T::from_usize(COMPARED);
        let strays = |span: &Span<T>| span.squares > most_squares && span.outside > COMPARED / 5;
        spans.as_ref().iter().any(strays)
    }
}

/// One parameter of the particles, and what the refined draws do on its scale.
#[derive(Clone, Copy, Default)]
struct Span<T> {
    mean: T,
    sd: T,
    /// The particles' lowest and highest scores.
    low: T,
    high: T,
    /// The draws' summed squared scores, and how many of them are out of that range.
    squares: T,
    outside: usize,
}

impl<T: Real> Span<T> {
    /// NaN for a fixed parameter, which then fails every comparison.
    fn score(&self, value: T) -> T {
        (value - self.mean) / self.sd
    }
}
