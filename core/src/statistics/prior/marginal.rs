//! Priors of named families, one for each parameter.

use super::uniform::require_ordered;
use super::{Domain, Prior, Scale};
use crate::math::{exp, floor, ln, ln_1p};
use crate::{Error, Real, Stream, Vector};

/// The prior of one parameter. Each constructor refuses arguments out of range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marginal<T> {
    family: Family<T>,
    domain: Domain<T>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Family<T> {
    /// Even over the domain, on the domain's scale.
    Even,
    Normal {
        mean: T,
        sd: T,
    },
    LogNormal {
        ln_mean: T,
        ln_sd: T,
    },
    Gamma {
        shape: T,
        rate: T,
    },
    Beta {
        a: T,
        b: T,
    },
    StudentT {
        degrees: T,
        centre: T,
        scale: T,
    },
    HalfCauchy {
        scale: T,
    },
}

fn finite<T: Real>(name: &'static str, value: T) -> Result<T, Error> {
    Error::require(value.is_finite(), name, "finite").map(|()| value)
}

fn positive<T: Real>(name: &'static str, value: T) -> Result<T, Error> {
    Error::require(
        value > T::ZERO && value.is_finite(),
        name,
        "positive and finite",
    )
    .map(|()| value)
}

impl<T: Real> Marginal<T> {
    fn even(low: T, high: T, scale: Scale) -> Result<Self, Error> {
        require_ordered(low, high)?;
        Ok(Self {
            family: Family::Even,
            domain: Domain { low, high, scale },
        })
    }

    fn unbounded(family: Family<T>) -> Self {
        Self {
            family,
            domain: Domain::real_line(),
        }
    }

    fn above_zero(family: Family<T>) -> Self {
        Self {
            family,
            domain: Domain {
                low: T::ZERO,
                high: T::INFINITY,
                scale: Scale::Log,
            },
        }
    }

    /// Uniform between `low` and `high`.
    pub fn uniform(low: T, high: T) -> Result<Self, Error> {
        Self::even(low, high, Scale::Linear)
    }

    /// Uniform in its logarithm, between `low` and `high`.
    pub fn log_uniform(low: T, high: T) -> Result<Self, Error> {
        Self::even(positive("low", low)?, high, Scale::Log)
    }

    /// Uniform on the whole numbers from `low` to `high`, both included.
    pub fn integer_uniform(low: T, high: T) -> Result<Self, Error> {
        // Samplers move between whole numbers, so there must be floats between them.
        let whole = |x: T| floor(x) == x && x.abs() * T::EPSILON <= T::of(0.125);
        let must_be = "whole numbers, of size at most 2^49 (2^20 in f32)";
        Error::require(whole(low) && whole(high), "low and high", must_be)?;
        Self::even(low, high, Scale::Integer)
    }

    /// Always `value`.
    pub fn fixed(value: T) -> Result<Self, Error> {
        Self::even(finite("value", value)?, value, Scale::Linear)
    }

    /// The improper even density on the real line. It cannot be sampled, so it suits only MCMC.
    pub fn flat() -> Self {
        Self::unbounded(Family::Even)
    }

    /// Normal with this mean and standard deviation.
    pub fn normal(mean: T, sd: T) -> Result<Self, Error> {
        Ok(Self::unbounded(Family::Normal {
            mean: finite("mean", mean)?,
            sd: positive("sd", sd)?,
        }))
    }

    /// Normal in its logarithm, which has this mean and standard deviation.
    pub fn log_normal(log_mean: T, log_sd: T) -> Result<Self, Error> {
        let (ln_mean, ln_sd) = (finite("log_mean", log_mean)?, positive("log_sd", log_sd)?);
        Ok(Self::above_zero(Family::LogNormal { ln_mean, ln_sd }))
    }

    /// Exponential with mean `1 / rate`.
    pub fn exponential(rate: T) -> Result<Self, Error> {
        Self::gamma(T::ONE, rate)
    }

    /// Gamma with mean `shape / rate`.
    pub fn gamma(shape: T, rate: T) -> Result<Self, Error> {
        Ok(Self::above_zero(Family::Gamma {
            shape: positive("shape", shape)?,
            rate: positive("rate", rate)?,
        }))
    }

    /// Beta with mean `a / (a + b)`.
    pub fn beta(a: T, b: T) -> Result<Self, Error> {
        let family = Family::Beta {
            a: positive("a", a)?,
            b: positive("b", b)?,
        };
        Ok(Self {
            family,
            ..Self::uniform(T::ZERO, T::ONE)?
        })
    }

    /// Student's t with these degrees of freedom, centre and scale.
    pub fn student_t(degrees: T, centre: T, scale: T) -> Result<Self, Error> {
        Ok(Self::unbounded(Family::StudentT {
            degrees: positive("degrees of freedom", degrees)?,
            centre: finite("centre", centre)?,
            scale: positive("scale", scale)?,
        }))
    }

    /// The positive half of a Cauchy law, whose median is `scale`.
    pub fn half_cauchy(scale: T) -> Result<Self, Error> {
        Ok(Self::above_zero(Family::HalfCauchy {
            scale: positive("scale", scale)?,
        }))
    }

    /// The values that it can take.
    pub fn domain(&self) -> Domain<T> {
        self.domain
    }

    /// One draw, or NaN from [`Marginal::flat`].
    pub fn sample(&self, rng: &mut Stream) -> T {
        let Domain { low, high, scale } = self.domain;
        let value = match self.family {
            Family::Even => match scale {
                Scale::Linear => rng.uniform(low, high),
                Scale::Log => exp(rng.uniform(ln(low), ln(high))),
                Scale::Integer => low + floor(rng.uniform(T::ZERO, high - low + T::ONE)),
            },
            Family::Normal { mean, sd } => rng.normal(mean, sd),
            Family::LogNormal { ln_mean, ln_sd } => exp(rng.normal(ln_mean, ln_sd)),
            Family::Gamma { shape, rate } => rng.gamma(shape, rate),
            // The density may be infinite at either end.
            Family::Beta { a, b } => rng
                .beta(a, b)
                .at_least(T::MIN_POSITIVE)
                .at_most(T::ONE - T::EPSILON),
            Family::StudentT {
                degrees,
                centre,
                scale,
            } => centre + scale * rng.student_t(degrees),
            Family::HalfCauchy { scale } => scale * rng.student_t(T::ONE).abs(),
        };
        value.at_least(low).at_most(high)
    }

    /// The log density up to a constant, or minus infinity outside the domain.
    pub fn ln_density(&self, value: T) -> T {
        let scale = self.domain.scale;
        if !self.domain.contains(value) || (scale == Scale::Integer && floor(value) != value) {
            return -T::INFINITY;
        }
        let square = |x: T| x * x;
        // Zero times an infinite logarithm counts as zero.
        let power = |exponent: T, ln_base: T| {
            if exponent == T::ZERO {
                T::ZERO
            } else {
                exponent * ln_base
            }
        };
        let half = T::of(0.5);
        let ln_density = match self.family {
            Family::Even if scale == Scale::Log => -ln(value),
            Family::Even => T::ZERO,
            Family::Normal { mean, sd } => -half * square((value - mean) / sd),
            Family::LogNormal { ln_mean, ln_sd } => {
                -half * square((ln(value) - ln_mean) / ln_sd) - ln(value)
            }
            Family::Gamma { shape, rate } => power(shape - T::ONE, ln(value)) - rate * value,
            Family::Beta { a, b } => {
                power(a - T::ONE, ln(value)) + power(b - T::ONE, ln_1p(-value))
            }
            Family::StudentT {
                degrees,
                centre,
                scale,
            } => -half * (degrees + T::ONE) * ln_1p(square((value - centre) / scale) / degrees),
            Family::HalfCauchy { scale } => -ln_1p(square(value / scale)),
        };
        // An end point with an infinite or undefined density carries no mass.
        if ln_density < T::INFINITY {
            ln_density
        } else {
            -T::INFINITY
        }
    }
}

/// Independent parameters, each with its own [`Marginal`].
///
/// ```
/// use agnesi::prior::{Independent, Marginal};
///
/// let prior = Independent::new([
///     Marginal::log_uniform(1e-3, 10.0)?,
///     Marginal::normal(0.0, 2.0)?,
///     Marginal::integer_uniform(1.0, 40.0)?,
/// ]);
/// # Ok::<(), agnesi::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Independent<V>(V);

impl<T: Real, V: Vector<Item = Marginal<T>>> Independent<V> {
    /// The product of these priors.
    pub fn new(marginals: V) -> Self {
        Self(marginals)
    }

    /// The prior of each parameter.
    pub fn marginals(&self) -> &[Marginal<T>] {
        self.0.as_ref()
    }
}

impl<T: Real, V: Vector<Item = Marginal<T>>> Prior for Independent<V> {
    type Point = V::With<T>;

    fn sample(&self, rng: &mut Stream) -> Self::Point {
        let mut theta = self.0.filled(T::ZERO);
        for (value, marginal) in theta.as_mut().iter_mut().zip(self.marginals()) {
            *value = marginal.sample(rng);
        }
        theta
    }

    fn ln_density(&self, theta: &Self::Point) -> T {
        let terms = self.marginals().iter().zip(theta.as_ref());
        terms
            .map(|(marginal, &value)| marginal.ln_density(value))
            .sum()
    }

    fn domain(&self, index: usize) -> Domain<T> {
        self.marginals()
            .get(index)
            .map_or_else(Domain::real_line, Marginal::domain)
    }

    fn fills_domain(&self) -> bool {
        true
    }
}
