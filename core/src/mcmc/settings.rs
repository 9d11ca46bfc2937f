//! What the user chooses.

use crate::{Error, Real};

/// The most parameters that a chain takes. Warm-up time grows as their fourth power.
pub const MAX_DIM: usize = 200;
/// The most tries in one step.
pub const MAX_TRIES: u32 = 4096;
/// The most temperatures in one chain.
pub const MAX_TEMPERATURES: u32 = 64;

/// Which sampler to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Method {
    /// Learns a map from the sphere in warm-up, then mixes independent and local moves.
    #[default]
    Auto,
    /// Local moves on the plain stereographic sphere, centred on the origin.
    Smtm,
    /// Local moves in flat space.
    Mtm,
    /// Random-walk Metropolis, which is `Mtm` with one try.
    Rwm,
}

impl Method {
    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Smtm => "smtm",
            Self::Mtm => "mtm",
            Self::Rwm => "rwm",
        }
    }
}

/// How a step chooses among its tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Balance {
    /// By the square root of their weight. Far better than `Global` from a distant start.
    #[default]
    Local,
    /// By their weight.
    Global,
}

/// The law of a step in flat space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Steps {
    /// Spherical normal.
    #[default]
    Normal,
    /// Spherical Cauchy.
    Cauchy,
}

/// The settings of one chain. [`Chain::new`](super::Chain::new) checks them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
#[non_exhaustive]
pub struct Settings<T> {
    /// The seed of the run.
    pub seed: u64,
    /// Which of the run's chains this is.
    pub chain: u32,
    /// The sampler.
    pub method: Method,
    /// The tries of a local move.
    pub tries: u32,
    /// How a local move chooses among them.
    pub balance: Balance,
    /// The rungs of the ladder, which is 1 without tempering.
    pub temperatures: u32,
    /// The law of steps in flat space.
    pub steps: Steps,
    /// The size of a local move, unless it is tuned.
    pub step: Option<T>,
    /// The radius of the plain sphere, unless it is the default.
    pub radius: Option<T>,
    /// The number of tuning steps, unless it is the default.
    pub tuning: Option<u32>,
}

impl<T: Real> Default for Settings<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Real> Settings<T> {
    /// [`Method::Auto`] with one try and one temperature, as chain 0 of seed 0.
    pub const fn new() -> Self {
        Self {
            seed: 0,
            chain: 0,
            method: Method::Auto,
            tries: 1,
            balance: Balance::Local,
            temperatures: 1,
            steps: Steps::Normal,
            step: None,
            radius: None,
            tuning: None,
        }
    }

    /// The seed of the run.
    pub const fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Which of the run's chains this is. Each has random numbers of its own.
    pub const fn chain(self, chain: u32) -> Self {
        Self { chain, ..self }
    }

    /// The sampler.
    pub const fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The tries N of a local move, which then costs 2N - 1 evaluations.
    pub const fn tries(self, tries: u32) -> Self {
        Self { tries, ..self }
    }

    /// How a local move chooses among its tries.
    pub const fn balance(self, balance: Balance) -> Self {
        Self { balance, ..self }
    }

    /// Tempers on the sphere, for a target with several modes. A draw then costs d moves at each
    /// temperature, but at least 2 and at most 16.
    pub const fn temperatures(self, temperatures: u32) -> Self {
        Self {
            temperatures,
            ..self
        }
    }

    /// The law of the steps of [`Method::Mtm`] and [`Method::Rwm`].
    pub const fn steps(self, steps: Steps) -> Self {
        Self { steps, ..self }
    }

    /// Fixes the standard deviation h of a local move, which is otherwise tuned.
    pub const fn step(self, step: T) -> Self {
        Self {
            step: Some(step),
            ..self
        }
    }

    /// The radius R of the sphere of [`Method::Smtm`]. By default, the square root of the dimension.
    pub const fn radius(self, radius: T) -> Self {
        Self {
            radius: Some(radius),
            ..self
        }
    }

    /// How many steps to tune on and discard, after [`Method::Auto`] has learnt its map. With 0, the
    /// other methods give draws from their first step.
    pub const fn tuning(self, steps: u32) -> Self {
        Self {
            tuning: Some(steps),
            ..self
        }
    }

    /// Whether a chain with `dim` parameters can run with these settings.
    pub fn check(&self, dim: usize) -> Result<(), Error> {
        let positive = |value: Option<T>| value.is_none_or(|x| x > T::ZERO && x.is_finite());
        let flat = matches!(self.method, Method::Mtm | Method::Rwm);
        Error::require_count("parameters", dim as u64, 1, MAX_DIM as u64)?;
        Error::require_count("tries", self.tries.into(), 1, MAX_TRIES.into())?;
        Error::require_count(
            "temperatures",
            self.temperatures.into(),
            1,
            MAX_TEMPERATURES.into(),
        )?;
        Error::require(positive(self.step), "the step", "positive and finite")?;
        Error::require(positive(self.radius), "the radius", "positive and finite")?;
        Error::require(
            self.temperatures == 1 || !flat,
            "the method",
            "auto or smtm, since tempering is done on the sphere",
        )?;
        Error::require(
            self.steps == Steps::Normal || flat,
            "the method",
            "mtm or rwm for Cauchy steps",
        )?;
        Error::require(
            self.tries == 1 || self.method != Method::Rwm,
            "the method",
            "mtm, not rwm, for more than one try",
        )?;
        Error::require(
            self.radius.is_none() || self.method == Method::Smtm,
            "the method",
            "smtm for a radius to apply",
        )
    }
}
