//! The coordinates in which particles move.
//!
//! A *position* has one real coordinate for each parameter that is not fixed: the parameter itself,
//! its logarithm, or for an integer any number that rounds to it. Kernels and mixtures see only
//! positions, and simulators only parameters.

use crate::math::{exp, ln, round};
use crate::prior::{Domain, Prior, Scale};
use crate::{Error, Lanes, Point, Real, Stream, Vector};

#[derive(Clone, Copy)]
struct Axis<T> {
    domain: Domain<T>,
    /// The bounds of the position.
    low: T,
    high: T,
}

impl<T: Real> Axis<T> {
    fn new(domain: Domain<T>) -> Result<Self, Error> {
        Error::require(
            domain.low <= domain.high,
            "a domain's low",
            "at most its high",
        )?;
        let (low, high) = match domain.scale {
            Scale::Linear => (domain.low, domain.high),
            Scale::Log => {
                Error::require(domain.low >= T::ZERO, "a log-scale domain", "positive")?;
                (
                    ln(domain.low.at_least(T::MIN_POSITIVE)),
                    ln(domain.high.at_most(T::MAX)),
                )
            }
            Scale::Integer => (domain.low - T::of(0.5), domain.high + T::of(0.5)),
        };
        Ok(Self {
            domain,
            low: low.at_least(-T::MAX),
            high: high.at_most(T::MAX),
        })
    }

    #[inline(always)]
    fn parameter(&self, scale: Scale, position: T) -> T {
        let value = match scale {
            Scale::Linear => position,
            Scale::Log => exp(position),
            Scale::Integer => round(position),
        };
        value
            .at_least(self.domain.low)
            .at_most(self.domain.high.at_most(T::MAX))
    }
}

/// A prior, seen as a law of positions.
pub(super) struct Space<P: Prior> {
    pub prior: P,
    /// Any point, to make others of its length from.
    pub template: P::Point,
    /// The length of a position.
    pub free: usize,
    axes: <P::Point as Vector>::With<Axis<<P::Point as Point>::Real>>,
}

impl<T: Real, P: Prior<Point: Point<Real = T>>> Space<P> {
    pub fn new(prior: P) -> Result<Self, Error> {
        let template = prior.sample(&mut Stream::new(0));
        let proper = !template.as_ref().iter().any(|value| value.is_nan());
        Error::require(proper, "the prior", "one that can be sampled, so not flat")?;
        let mut axes = template.filled(Axis::new(Domain::real_line())?);
        for (index, axis) in axes.as_mut().iter_mut().enumerate() {
            *axis = Axis::new(prior.domain(index))?;
        }
        let free = axes
            .as_ref()
            .iter()
            .filter(|axis| !axis.domain.is_fixed())
            .count();
        Error::require(free > 0, "at least one parameter", "free, not fixed")?;
        Ok(Self {
            prior,
            template,
            free,
            axes,
        })
    }

    #[inline(always)]
    fn free_axes(&self) -> impl Iterator<Item = &Axis<T>> {
        self.axes
            .as_ref()
            .iter()
            .filter(|axis| !axis.domain.is_fixed())
    }

    /// The coordinates of a position drawn from the prior.
    pub fn draw(&self, rng: &mut Stream, mut coordinate: impl FnMut(T)) {
        let theta = self.prior.sample(rng);
        for (axis, &value) in self.axes.as_ref().iter().zip(theta.as_ref()) {
            let position = match axis.domain.scale {
                _ if axis.domain.is_fixed() => continue,
                Scale::Linear => value,
                Scale::Log => ln(value),
                Scale::Integer => value + rng.unit() - T::of(0.5),
            };
            coordinate(position.at_least(axis.low).at_most(axis.high));
        }
    }

    /// 0 in the lanes that are within bounds, and positive or NaN in the rest.
    #[inline(always)]
    pub fn overshoot<const L: usize>(&self, positions: &[Lanes<T, L>]) -> Lanes<T, L> {
        let mut overshoot = Lanes::ZERO;
        for (axis, &position) in self.free_axes().zip(positions) {
            let nearest = position
                .at_least(Lanes::splat(axis.low))
                .at_most(Lanes::splat(axis.high));
            overshoot += (position - nearest).abs();
        }
        overshoot
    }

    /// The parameters at a position.
    pub fn decode(&self, position: impl IntoIterator<Item = T>, theta: &mut P::Point) {
        let mut position = position.into_iter();
        for (axis, value) in self.axes.as_ref().iter().zip(theta.as_mut()) {
            let coordinate = if axis.domain.is_fixed() {
                None
            } else {
                position.next()
            };
            *value = coordinate.map_or(axis.domain.low, |x| axis.parameter(axis.domain.scale, x));
        }
    }

    /// [`Self::decode`] in each lane.
    #[inline(always)]
    pub fn decode_lanes<const L: usize>(
        &self,
        positions: &[Lanes<T, L>],
        theta: &mut [Lanes<T, L>],
    ) {
        let mut positions = positions.iter();
        for (axis, value) in self.axes.as_ref().iter().zip(theta) {
            let coordinate = if axis.domain.is_fixed() {
                None
            } else {
                positions.next()
            };
            *value = match (coordinate, axis.domain.scale) {
                (None, _) => Lanes::splat(axis.domain.low),
                (Some(x), Scale::Linear) => *x,
                (Some(x), scale) => x.map(
                    #[inline(always)]
                    |x| axis.parameter(scale, x),
                ),
            };
        }
    }

    /// The log density of a position, up to a constant. Leaves its parameters in `theta`.
    pub fn ln_density(&self, position: impl Iterator<Item = T> + Clone, theta: &mut P::Point) -> T {
        let mut ln_jacobian = T::ZERO;
        for (axis, x) in self.free_axes().zip(position.clone()) {
            if !(axis.low <= x && x <= axis.high) {
                return -T::INFINITY;
            }
            if axis.domain.scale == Scale::Log {
                ln_jacobian += x;
            }
        }
        self.decode(position, theta);
        let ln_density = self.prior.ln_density(theta) + ln_jacobian;
        if ln_density.is_nan() {
            -T::INFINITY
        } else {
            ln_density
        }
    }
}
