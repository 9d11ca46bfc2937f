//! The coordinates in which particles move.
//!
//! A *position* has one real coordinate for each parameter that is not fixed: the parameter itself,
//! its logarithm, or for an integer any number that rounds to it. Kernels and mixtures see only
//! positions, and simulators only parameters.

use crate::math::{exp, ln, round};
use crate::numbers::memory::{collect, copy};
use crate::prior::{Domain, Prior, RealOf, Scale};
use crate::{Error, Lanes, Point, Real, Stream, Vector};

/// The bounds of a parameter's position.
fn bounds<T: Real>(domain: &Domain<T>) -> [T; 2] {
    let [low, high] = match domain.scale {
        Scale::Linear => [domain.low, domain.high],
        Scale::Log => [
            ln(domain.low.at_least(T::MIN_POSITIVE)),
            ln(domain.high.at_most(T::MAX)),
        ],
        Scale::Integer => [domain.low - T::of(0.5), domain.high + T::of(0.5)],
    };
    [low.at_least(-T::MAX), high.at_most(T::MAX)]
}

/// The parameter at a position. `scale` is the domain's, given apart so that lanes need not branch.
#[inline(always)]
fn parameter<T: Real>(domain: &Domain<T>, scale: Scale, position: T) -> T {
    let value = match scale {
        Scale::Linear => position,
        Scale::Log => exp(position),
        Scale::Integer => round(position),
    };
    value
        .at_least(domain.low)
        .at_most(domain.high.at_most(T::MAX))
}

/// A prior, seen as a law of positions.
///
/// Positions in lanes are padded with zeros to the length of a point, which for an array is known
/// at compile time, so that loops over them can be unrolled.
pub(super) struct Space<P: Prior> {
    pub prior: P,
    /// Any point, to make others of its length from.
    pub template: P::Point,
    /// The length of a position.
    pub free: usize,
    /// Whether a position is the same as its parameters.
    is_plain: bool,
    domains: <P::Point as Vector>::With<Domain<RealOf<P>>>,
    /// Those of each coordinate of a padded position.
    bounds: <P::Point as Vector>::With<[RealOf<P>; 2]>,
}

impl<T: Real, P: Prior<Point: Point<Real = T>>> Space<P> {
    pub fn new(prior: P) -> Result<Self, Error> {
        let template = prior.sample(&mut Stream::new(0));
        let proper = !template.as_ref().iter().any(|value| value.is_nan());
        Error::require(proper, "the prior", "one that can be sampled, so not flat")?;
        let (mut domains, mut is_plain) = (template.filled(Domain::real_line()), true);
        for (index, domain) in domains.as_mut().iter_mut().enumerate() {
            *domain = prior.domain(index);
            let Domain { low, high, scale } = *domain;
            Error::require(low <= high, "a domain's low", "at most its high")?;
            let has_logarithm = scale != Scale::Log || low >= T::ZERO;
            Error::require(has_logarithm, "a log-scale domain", "positive")?;
            is_plain &= scale == Scale::Linear && !domain.is_fixed();
        }
        let mut all_bounds = template.filled([T::ZERO; 2]);
        let free_domains = domains.as_ref().iter().filter(|domain| !domain.is_fixed());
        let free = collect(free_domains.map(bounds), all_bounds.as_mut()).len();
        Error::require(free > 0, "at least one parameter", "free, not fixed")?;
        Ok(Self {
            prior,
            template,
            free,
            is_plain,
            domains,
            bounds: all_bounds,
        })
    }

    /// Puts a position drawn from the prior in one lane.
    pub fn draw<const L: usize>(
        &self,
        rng: &mut Stream,
        positions: &mut [Lanes<T, L>],
        lane: usize,
    ) {
        let theta = self.prior.sample(rng);
        let values = self.domains.as_ref().iter().zip(theta.as_ref());
        let slots = positions.iter_mut().zip(self.bounds.as_ref());
        for ((domain, &value), (slot, &[low, high])) in
            values.filter(|(domain, _)| !domain.is_fixed()).zip(slots)
        {
            let position = match domain.scale {
                Scale::Linear => value,
                Scale::Log => ln(value),
                Scale::Integer => value + rng.unit() - T::of(0.5),
            };
            slot.set(lane, position.at_least(low).at_most(high));
        }
    }

    /// 0 in the lanes that are within bounds, and positive or NaN in the rest.
    #[inline(always)]
    pub fn overshoot<const L: usize>(&self, positions: &[Lanes<T, L>]) -> Lanes<T, L> {
        let mut overshoot = Lanes::ZERO;
        for (&position, &[low, high]) in positions.iter().zip(self.bounds.as_ref()) {
            // A comparison costs a microcontroller more than these sums do.
            let (above, below) = (position - low, Lanes::splat(high) - position);
            overshoot += (above.abs() - above) + (below.abs() - below);
        }
        overshoot.release()
    }

    /// The parameters at a position.
    pub fn decode(&self, position: impl IntoIterator<Item = T>, theta: &mut P::Point) {
        let mut position = position.into_iter();
        for (domain, value) in self.domains.as_ref().iter().zip(theta.as_mut()) {
            let coordinate = if domain.is_fixed() {
                None
            } else {
                position.next()
            };
            *value = coordinate.map_or(domain.low, |x| parameter(domain, domain.scale, x));
        }
    }

    /// [`Self::decode`] in each lane.
    #[inline(always)]
    pub fn decode_lanes<const L: usize>(
        &self,
        positions: &[Lanes<T, L>],
        theta: &mut [Lanes<T, L>],
    ) {
        if self.is_plain {
            return copy(theta, positions);
        }
        let mut positions = positions.iter();
        for (domain, value) in self.domains.as_ref().iter().zip(theta) {
            let coordinate = if domain.is_fixed() {
                None
            } else {
                positions.next()
            };
            *value = match (coordinate, domain.scale) {
                (None, _) => Lanes::splat(domain.low),
                (Some(x), Scale::Linear) => *x,
                (Some(x), scale) => x.map(
                    #[inline(always)]
                    |x| parameter(domain, scale, x),
                ),
            };
        }
    }

    /// The log density of a position, up to a constant. Leaves its parameters in `theta`.
    pub fn ln_density(&self, position: impl Iterator<Item = T> + Clone, theta: &mut P::Point) -> T {
        let free_domains = self
            .domains
            .as_ref()
            .iter()
            .filter(|domain| !domain.is_fixed());
        let mut ln_jacobian = T::ZERO;
        for ((domain, &[low, high]), x) in
            free_domains.zip(self.bounds.as_ref()).zip(position.clone())
        {
            if !(low <= x && x <= high) {
                return -T::INFINITY;
            }
            if domain.scale == Scale::Log {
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
