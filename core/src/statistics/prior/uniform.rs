//! The uniform prior on a box.

use super::{Domain, Prior, Scale};
use crate::{Error, Point, Real, Stream};

/// Uniform on a box. A parameter whose bounds are equal is fixed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uniform<P> {
    low: P,
    high: P,
}

impl<P: Point> Uniform<P> {
    /// The box between two corners.
    ///
    /// # Errors
    /// If a bound is not finite, `low` is above `high`, or their lengths differ.
    pub fn new(low: P, high: P) -> Result<Self, Error> {
        let same_length = low.as_ref().len() == high.as_ref().len();
        Error::require(same_length, "low and high", "of one length")?;
        let prior = Self { low, high };
        prior
            .bounds()
            .try_for_each(|(low, high)| require_ordered(low, high))?;
        Ok(prior)
    }

    fn bounds(&self) -> impl Iterator<Item = (P::Real, P::Real)> {
        self.low
            .as_ref()
            .iter()
            .copied()
            .zip(self.high.as_ref().iter().copied())
    }
}

pub(super) fn require_ordered<T: Real>(low: T, high: T) -> Result<(), Error> {
    Error::require((high - low).is_finite(), "low and high", "finite")?;
    Error::require(low <= high, "low", "at most high")
}

impl<P: Point> Prior for Uniform<P> {
    type Point = P;

    fn sample(&self, rng: &mut Stream) -> P {
        let mut theta = self.low.clone();
        for (value, (low, high)) in theta.as_mut().iter_mut().zip(self.bounds()) {
            *value = rng.uniform(low, high).at_most(high);
        }
        theta
    }

    fn ln_density(&self, theta: &P) -> P::Real {
        let mut values = theta.as_ref().iter().zip(self.bounds());
        let inside = values.all(|(&value, (low, high))| low <= value && value <= high);
        if inside {
            P::Real::ZERO
        } else {
            -P::Real::INFINITY
        }
    }

    fn domain(&self, index: usize) -> Domain<P::Real> {
        let bounded = |(low, high)| Domain {
            low,
            high,
            scale: Scale::Linear,
        };
        self.bounds()
            .nth(index)
            .map_or_else(Domain::real_line, bounded)
    }

    fn fills_domain(&self) -> bool {
        true
    }
}
