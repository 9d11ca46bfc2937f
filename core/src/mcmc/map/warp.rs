//! A smooth increasing function that skews a law and fattens its tails.
//!
//! `g(u) = sinh(k u) / k + b (cosh(k u) - 1) / k²`, with tail k and skew b, is `u + b u²/2 + k² u³/6`
//! near zero and exponential far from it. Of a normal u it makes one of Johnson's SU laws.

use crate::{Lanes, Real, math};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Warp<T> {
    pub skew: T,
    pub tail: T,
}

/// A warp at some inputs.
pub struct Warped<T, const L: usize> {
    pub value: Lanes<T, L>,
    pub slope: Lanes<T, L>,
    /// `sinh(k u) / k`.
    odd: Lanes<T, L>,
    /// `(cosh(k u) - 1) / k²`.
    even: Lanes<T, L>,
}

/// Derivatives of the log density of a warp's output, with that output held still.
pub struct Scores<T, const L: usize> {
    /// By the output itself.
    pub output: Lanes<T, L>,
    /// By the skew.
    pub skew: Lanes<T, L>,
    /// By the square of the tail.
    pub tail: Lanes<T, L>,
}

impl<T: Real> Warp<T> {
    pub fn symmetric(tail: f64) -> Self {
        Self {
            skew: T::ZERO,
            tail: T::of(tail),
        }
    }

    #[inline(always)]
    pub fn apply<const L: usize>(self, input: Lanes<T, L>) -> Warped<T, L> {
        let (half, reach) = (T::of(0.5), T::ONE / self.tail);
        let up = (input * self.tail).exp();
        let down = Lanes::splat(T::ONE) / up;
        let cosh = (up + down) * half;
        let odd = (up - down) * (half * reach);
        let even = (cosh - T::ONE) * (reach * reach);
        Warped {
            value: odd + even * self.skew,
            slope: cosh + odd * self.skew,
            odd,
            even,
        }
    }

    /// The input that gives `output`, and the log slope there.
    pub fn invert(self, output: T) -> (T, T) {
        // Solves a quadratic in exp(k |u|), by the root that does not cancel.
        let lean = self.skew / self.tail;
        let middle = self.tail * output + lean;
        let sign = if middle < T::ZERO { -T::ONE } else { T::ONE };
        let slope = math::sqrt(middle * middle + (T::ONE - lean * lean));
        let growth = (middle.abs() + slope) / (T::ONE + sign * lean);
        (sign * math::ln(growth) / self.tail, math::ln(slope))
    }

    /// `pull` is the derivative of the input's log density.
    #[inline(always)]
    pub fn scores<const L: usize>(
        self,
        input: Lanes<T, L>,
        at: &Warped<T, L>,
        pull: Lanes<T, L>,
    ) -> Scores<T, L> {
        let (half, square) = (T::of(0.5), self.tail * self.tail);
        let per_slope = Lanes::splat(T::ONE) / at.slope;
        let cosh = at.even * square + T::ONE;
        let bend = at.odd * square + cosh * self.skew;
        let output = (pull - bend * per_slope) * per_slope;
        let cosh_by_tail = input * at.odd * half;
        let odd_by_tail = (input * cosh - at.odd) * (half / square);
        let value_by_tail = odd_by_tail + (cosh_by_tail - at.even) * (self.skew / square);
        let slope_by_tail = cosh_by_tail + odd_by_tail * self.skew;
        Scores {
            output,
            skew: -(output * at.even + at.odd * per_slope),
            tail: -(output * value_by_tail + slope_by_tail * per_slope),
        }
    }

    /// Adds to the skew and to the square of the tail, keeping the warp increasing and unbounded.
    pub fn nudged(self, skew: T, tail: T, least_tail: T) -> Self {
        let skew = (self.skew + skew).at_least(T::of(-1.5)).at_most(T::of(1.5));
        let floor = (skew.abs() * T::of(1.05)).at_least(least_tail);
        let square = (self.tail * self.tail + tail)
            .at_least(floor * floor)
            .at_most(T::of(4.0));
        Self {
            skew,
            tail: math::sqrt(square),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The log density that a warp gives a standard normal.
    fn ln_density(warp: Warp<f64>, output: f64) -> f64 {
        let (input, ln_slope) = warp.invert(output);
        -0.5 * input * input - ln_slope
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_inverse_and_the_scores_agree_with_the_warp(tail in 0.05..2.0, lean in -0.95..0.95, input in -5.0..5.0) {
            let warp = Warp::<f64> { skew: lean * tail, tail };
            let at = warp.apply(Lanes([input]));
            let output = at.value.get(0);
            let (back, ln_slope) = warp.invert(output);
            prop_assert!((back - input).abs() < 1e-11);
            prop_assert!((ln_slope - at.slope.get(0).ln()).abs() < 1e-11);

            let scores = warp.scores(Lanes([input]), &at, Lanes([-input]));
            let by = |f: &dyn Fn(f64) -> f64| (f(1e-7) - f(-1e-7)) / 2e-7;
            for (score, difference) in [
                (scores.output, by(&|h| ln_density(warp, output + h))),
                (scores.skew, by(&|h| ln_density(Warp { skew: warp.skew + h, tail }, output))),
                (scores.tail, by(&|h| ln_density(Warp { tail: (tail * tail + h).sqrt(), ..warp }, output))),
            ] {
                prop_assert!((score.get(0) - difference).abs() < 1e-4 * (1.0 + difference.abs()));
            }
        }
    }
}
