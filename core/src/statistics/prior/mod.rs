//! Priors: a box, a product of named families, or your own through [`Prior`].

mod marginal;
mod uniform;

pub use marginal::{Independent, Marginal};
pub use uniform::Uniform;

use crate::{Point, Real, Stream};

/// What is believed about the parameters before the data.
///
/// A correlated prior needs only the first two methods:
///
/// ```
/// use agnesi::{Stream, prior::Prior};
///
/// /// Two standard normals with correlation 0.8.
/// struct Correlated;
///
/// impl Prior for Correlated {
///     type Point = [f64; 2];
///
///     fn sample(&self, rng: &mut Stream) -> [f64; 2] {
///         let a = rng.normal(0.0, 1.0);
///         [a, rng.normal(0.8 * a, 0.6)]
///     }
///
///     fn ln_density(&self, &[a, b]: &[f64; 2]) -> f64 {
///         -0.5 * (a * a + (b - 0.8 * a) * (b - 0.8 * a) / 0.36)
///     }
/// }
/// ```
pub trait Prior {
    /// The parameters, such as `[f64; 3]`.
    type Point: Point;

    /// One draw. An improper prior gives NaN, and then suits only MCMC.
    fn sample(&self, rng: &mut Stream) -> Self::Point;

    /// The log density up to a constant (the log probability, for integers), or minus infinity
    /// outside the support.
    fn ln_density(&self, theta: &Self::Point) -> RealOf<Self>;

    /// Where parameter `index` lives, and the scale to move it on. By default, the real line.
    fn domain(&self, index: usize) -> Domain<RealOf<Self>> {
        let _ = index;
        Domain::real_line()
    }

    /// Whether the density is positive wherever each parameter is within its domain. If so, ABC
    /// screens proposals by their bounds alone, which is faster.
    fn fills_domain(&self) -> bool {
        false
    }
}

/// The floating-point type of a prior's points.
pub type RealOf<P> = <<P as Prior>::Point as Point>::Real;

/// The values that one parameter can take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain<T> {
    /// The smallest value, or minus infinity.
    pub low: T,
    /// The largest value, or infinity. If it equals `low`, the parameter is fixed.
    pub high: T,
    /// How a sampler should move it.
    pub scale: Scale,
}

/// How a sampler moves a parameter. The simulator always sees the parameter itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// By adding steps.
    Linear,
    /// By adding steps to its logarithm. The domain must not be negative.
    Log,
    /// Among whole numbers.
    Integer,
}

impl<T: Real> Domain<T> {
    /// Any real number.
    pub fn real_line() -> Self {
        Self {
            low: -T::INFINITY,
            high: T::INFINITY,
            scale: Scale::Linear,
        }
    }

    /// Whether there is only one value.
    pub fn is_fixed(&self) -> bool {
        self.low == self.high
    }

    /// Whether `value` is within the bounds. NaN is not.
    pub fn contains(&self, value: T) -> bool {
        self.low <= value && value <= self.high
    }
}
