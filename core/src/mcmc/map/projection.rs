//! From the sphere to flat space and back, along the same direction.
//!
//! A sphere point is a vector v and a height p. Near the pole p rounds to 1 while v keeps its full
//! precision, so nothing here subtracts p from 1 in the north.

use super::warp::{Scores, Warp};
use crate::{Lanes, Real, math};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Projection<T> {
    /// No sphere: v is the point itself.
    Flat,
    /// The stereographic projection.
    Plain { radius: T },
    /// A learnt law for the radius.
    Learnt(Radial<T>),
}

/// `ln radius = ln √d + spread warp(√d atanh p)`.
///
/// For a uniform sphere point the warp's input is nearly a standard normal. Its exponential ends give
/// the radius heavier tails than any power, so the weight of a multivariate t stays bounded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Radial<T> {
    pub spread: T,
    pub warp: Warp<T>,
}

/// Derivatives of the log density of the projected point u.
pub struct RadialScores<T, const L: usize> {
    /// u is v times this.
    pub gain: Lanes<T, L>,
    /// The gradient by u is v times this.
    pub pull: Lanes<T, L>,
    /// By the logarithm of the spread.
    pub spread: Lanes<T, L>,
    pub warp: Scores<T, L>,
}

impl<T: Real> Projection<T> {
    /// The factor that takes v to flat space, and the log Jacobian. `square` is |v|².
    #[inline(always)]
    pub fn leave<const L: usize>(
        self,
        dim: T,
        square: Lanes<T, L>,
        height: Lanes<T, L>,
    ) -> [Lanes<T, L>; 2] {
        match self {
            Self::Flat => [Lanes::splat(T::ONE), Lanes::ZERO],
            Self::Plain { radius } => {
                let gap = square.zip_map(
                    height,
                    #[inline(always)]
                    |square, p| {
                        if p > T::ZERO {
                            square / (T::ONE + p)
                        } else {
                            T::ONE - p
                        }
                    },
                );
                [Lanes::splat(radius) / gap, gap.ln() * -dim]
            }
            Self::Learnt(radial) => {
                let (latitude, ln_length) = latitude(dim, square, height);
                let warped = radial.warp.apply(latitude);
                let ln_gain = warped.value * radial.spread - ln_length;
                [
                    ln_gain.exp() * math::sqrt(dim),
                    ln_gain * dim + (warped.slope * radial.spread).ln(),
                ]
            }
        }
    }

    /// The inverse: the factor that takes a point u to v, the height, and the same log Jacobian.
    /// `square` is |u|², which must be positive.
    pub fn enter(self, dim: T, square: T) -> [T; 3] {
        let two = T::of(2.0);
        match self {
            Self::Flat => [T::ONE, T::ZERO, T::ZERO],
            Self::Plain { radius } => {
                let square = square / (radius * radius);
                let gap = two / (T::ONE + square);
                [
                    gap / radius,
                    (square - T::ONE) / (square + T::ONE),
                    -dim * math::ln(gap),
                ]
            }
            Self::Learnt(Radial { spread, warp }) => {
                let ln_radius = math::ln(square / dim) / two;
                let (latitude, ln_slope) = warp.invert(ln_radius / spread);
                let up = math::exp(latitude / math::sqrt(dim));
                let length = two / (up + T::ONE / up);
                let ln_jacobian =
                    dim * (ln_radius - math::ln(length)) + ln_slope + math::ln(spread);
                [
                    length / math::sqrt(square),
                    (up - T::ONE / up) / two * length,
                    ln_jacobian,
                ]
            }
        }
    }
}

impl<T: Real> Radial<T> {
    /// The least tail of the warp, which keeps the proposals' tails heavier than the target's.
    pub const LEAST_TAIL: f64 = 0.3;

    /// Close to a standard normal's radius.
    pub fn normal(dim: T) -> Self {
        Self {
            spread: math::sqrt(T::of(0.5) / dim),
            warp: Warp::symmetric(Self::LEAST_TAIL),
        }
    }

    #[inline(always)]
    pub fn scores<const L: usize>(
        self,
        dim: T,
        square: Lanes<T, L>,
        height: Lanes<T, L>,
    ) -> RadialScores<T, L> {
        let (latitude, ln_length) = latitude(dim, square, height);
        let warped = self.warp.apply(latitude);
        let warp = self
            .warp
            .scores(latitude, &warped, height * -math::sqrt(dim));
        let gain = (warped.value * self.spread - ln_length).exp() * math::sqrt(dim);
        RadialScores {
            gain,
            pull: (warp.output / self.spread - dim) / (gain * square),
            spread: -(warp.output * warped.value + T::ONE),
            warp,
        }
    }
}

/// `√d atanh p` and `ln |v|`.
#[inline(always)]
fn latitude<T: Real, const L: usize>(
    dim: T,
    square: Lanes<T, L>,
    height: Lanes<T, L>,
) -> (Lanes<T, L>, Lanes<T, L>) {
    let ln_length = square.ln() * T::of(0.5);
    let size = ((height.abs() + T::ONE).ln() - ln_length) * math::sqrt(dim);
    (
        size.zip_map(height, |size, p| if p < T::ZERO { -size } else { size }),
        ln_length,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_four_lands_on_the_known_sphere_points() {
        for (radius, expected) in [
            (1.0, [3.0 / 13.0, 4.0 / 13.0, 12.0 / 13.0]),
            (5.0, [0.6, 0.8, 0.0]),
        ] {
            let [factor, height, ln_jacobian] =
                Projection::<f64>::Plain { radius }.enter(2.0, 25.0);
            for (got, expected) in [3.0 * factor, 4.0 * factor, height]
                .into_iter()
                .zip(expected)
            {
                assert!((got - expected).abs() < 1e-15);
            }
            assert!((ln_jacobian + 2.0 * (1.0 - expected[2]).ln()).abs() < 1e-14);
        }
    }

    /// The worst relative error of a radius that goes to the sphere and back.
    fn round_trip<T: Real>(projection: Projection<T>, decades: i32) -> f64 {
        let errors = (-decades * 7..=decades * 7).map(|step| {
            let (dim, radius) = (T::of(10.0), T::of(10f64.powf(f64::from(step) / 7.0)));
            let [factor, height, _] = projection.enter(dim, radius * radius);
            let length = radius * factor;
            let [gain, _] = projection.leave(dim, Lanes([length * length]), Lanes([height]));
            ((length * gain.get(0)).to_f64() / radius.to_f64() - 1.0).abs()
        });
        errors.max_by(f64::total_cmp).unwrap()
    }

    #[test]
    fn the_round_trip_keeps_its_precision_at_the_pole() {
        assert!(round_trip(Projection::<f64>::Plain { radius: 1.0 }, 150) < 1e-15);
        assert!(round_trip(Projection::<f32>::Plain { radius: 1.0 }, 18) < 5e-7);
    }

    #[test]
    fn the_learnt_round_trip_loses_only_what_its_slope_multiplies() {
        // At the far end, t = atanh p is under 10 and ln radius grows by about itself for each unit
        // of t. So four roundings of t cost 40 ε ln radius.
        let (double, single) = (Radial::<f64>::normal(10.0), Radial::<f32>::normal(10.0));
        assert!(round_trip(Projection::Learnt(double), 150) < 40.0 * f64::EPSILON * 345.0);
        assert!(round_trip(Projection::Learnt(single), 18) < f64::from(40.0 * f32::EPSILON * 41.0));
    }
}
