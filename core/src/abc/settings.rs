//! What a user chooses before a run, and the memory that follows from it.

use super::metric::Distance;
use super::optional::Optional;
use super::outcome::Generation;
use super::pool::Pool;
use super::proposal::{Mixed, Proposal};
use super::{Kernel, auto, classic};
use crate::{Error, Real, Streams, psis};

/// The most particles that a run can have.
pub const MAX_PARTICLES: usize = 1 << 20;

/// The most parameters, and the most summaries, that a model can have.
pub const MAX_DIMENSION: usize = 1000;

/// How many numbers [`Abc::new`](super::Abc::new) must be lent, under either method.
/// [`Settings::memory_len`] gives the exact need of one.
pub const fn memory_len(particles: usize, parameters: usize, summaries: usize) -> usize {
    let auto = needed(false, particles, parameters, summaries);
    let classic = needed(true, particles, parameters, summaries);
    if auto > classic { auto } else { classic }
}

const fn needed(classic: bool, particles: usize, parameters: usize, summaries: usize) -> usize {
    if particles > MAX_PARTICLES || parameters > MAX_DIMENSION || summaries > MAX_DIMENSION {
        return usize::MAX;
    }
    // The lengths are the same in either precision.
    let pool = Pool::<f32>::memory_len(particles, parameters, summaries);
    let proposal = Proposal::<f32>::memory_len(classic, particles, parameters);
    let rest = proposal + summaries + 2 * particles;
    pool.saturating_mul(2).saturating_add(rest)
}

/// A number of particles that suits the default method at this budget.
pub fn particles_for(budget: u64, parameters: usize) -> usize {
    let smallest = auto::first_size(parameters) as u64;
    (budget / 10)
        .min(4000)
        .max(smallest)
        .min(budget / 4)
        .max(parameters as u64 + 2) as usize
}

/// The options of the published method (Toni et al. 2009; Sturrock and Shahrezaei 2026).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize))]
pub struct Classic<'a, T> {
    /// The law of a step. By default, Cauchy.
    pub kernel: Kernel<T>,
    /// The kernel's scale matrix over the population's covariance (c). By default, 2.
    pub inflation: T,
    /// The quantile of the last distances that becomes the tolerance. By default, the median.
    pub quantile: T,
    /// Decreasing tolerances for generations 1, 2 and so on, in place of the quantile.
    pub tolerances: &'a [T],
    /// Whether to replace the weights by their Pareto-smoothed values. By default, no.
    pub psis: bool,
}

impl<T: Real> Default for Classic<'_, T> {
    fn default() -> Self {
        Self {
            kernel: Kernel::Cauchy,
            inflation: T::of(2.0),
            quantile: T::of(0.5),
            tolerances: &[],
            psis: false,
        }
    }
}

impl<T: Real> Classic<'_, T> {
    fn check(&self) -> Result<(), Error> {
        let positive = |x: T| x > T::ZERO && x.is_finite();
        let degrees = self.kernel.degrees().unwrap_or(T::ONE);
        Error::require(
            positive(degrees),
            "the kernel's degrees of freedom",
            "positive and finite",
        )?;
        Error::require(
            positive(self.inflation),
            "the inflation",
            "positive and finite",
        )?;
        Error::require(
            positive(self.quantile) && self.quantile < T::ONE,
            "the quantile",
            "between 0 and 1",
        )?;
        let ordered = self.tolerances.is_sorted_by(|a, b| a > b)
            && self.tolerances.iter().all(|&t| t >= T::ZERO);
        Error::require(ordered, "the tolerances", "decreasing and not negative")
    }
}

/// The settings of a run. [`Abc::new`](super::Abc::new) checks them.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a, T> {
    pub(super) particles: usize,
    pub(super) seed: u64,
    pub(super) budget: u64,
    pub(super) floor: Option<T>,
    pub(super) min_acceptance: T,
    pub(super) distance: Option<Distance>,
    pub(super) classic: Option<Classic<'a, T>>,
    pub(super) optional: Optional<T>,
}

impl<'a, T: Real> Settings<'a, T> {
    /// The default method, with a population that grows to at most `particles`.
    pub const fn new(particles: usize) -> Self {
        let optional = Optional {
            policy: auto::plan,
            mixed: Some(Mixed::CODE),
            chi_square: None,
            smooth: None,
        };
        Self::with(particles, optional)
    }

    /// The published method, with `particles` in every generation.
    // Inlined, so that constant options leave the rest unlinked.
    #[inline(always)]
    pub fn classic(particles: usize, options: Classic<'a, T>) -> Self {
        let is_student = matches!(options.kernel, Kernel::StudentT(_));
        let optional = Optional {
            policy: classic::plan,
            mixed: None,
            chi_square: is_student.then_some(Streams::fill_chi_square),
            smooth: options.psis.then_some(psis::smooth),
        };
        Self {
            classic: Some(options),
            min_acceptance: T::of(1e-4),
            ..Self::with(particles, optional)
        }
    }

    const fn with(particles: usize, optional: Optional<T>) -> Self {
        Self {
            particles,
            seed: 1,
            budget: (particles as u64).saturating_mul(100),
            floor: None,
            min_acceptance: T::ZERO,
            distance: None,
            classic: None,
            optional,
        }
    }

    /// The seed of every random number in the run. By default, 1.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The hard cap on simulations. By default, 100 for each particle.
    #[must_use]
    pub fn budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    /// A floor: the run goes down to this tolerance and no further.
    #[must_use]
    pub fn tolerance(self, floor: T) -> Self {
        Self {
            floor: Some(floor),
            ..self
        }
    }

    /// Stops when a generation cannot reach this rate of accepted over simulated. By default, 1e-4
    /// for the classic method and 0 otherwise.
    #[must_use]
    pub fn min_acceptance(self, min_acceptance: T) -> Self {
        Self {
            min_acceptance,
            ..self
        }
    }

    /// How summaries are compared. [`Distance`] gives the default.
    #[must_use]
    pub fn distance(self, distance: Distance) -> Self {
        Self {
            distance: Some(distance),
            ..self
        }
    }

    /// How many numbers [`Abc::new`](super::Abc::new) must be lent under these settings.
    pub const fn memory_len(&self, parameters: usize, summaries: usize) -> usize {
        needed(
            self.classic.is_some(),
            self.particles,
            parameters,
            summaries,
        )
    }

    /// Checks the settings for a model of this size, which needs no memory.
    ///
    /// # Errors
    /// Names the first setting that is out of range.
    pub fn check(&self, parameters: usize, summaries: usize) -> Result<(), Error> {
        Error::require_count("parameters", parameters as u64, 1, MAX_DIMENSION as u64)?;
        Error::require_count("summaries", summaries as u64, 1, MAX_DIMENSION as u64)?;
        // A covariance needs more points than dimensions.
        Error::require_count(
            "particles",
            self.particles as u64,
            parameters as u64 + 1,
            MAX_PARTICLES as u64,
        )?;
        let first = self.first_size(parameters) as u64;
        Error::require_count("simulations in the budget", self.budget, first, u64::MAX)?;
        let floor = self.floor.unwrap_or(T::ZERO);
        Error::require(
            floor >= T::ZERO && floor.is_finite(),
            "the tolerance",
            "finite and not negative",
        )?;
        let rate = self.min_acceptance;
        Error::require(
            rate >= T::ZERO && rate < T::ONE,
            "the minimum acceptance rate",
            "at least 0 and under 1",
        )?;
        let moving_units = self.has_tolerance() && self.distance == Some(Distance::Learnt);
        Error::require(
            !moving_units,
            "the distance",
            "euclidean or scaled when a tolerance is given",
        )?;
        self.classic.as_ref().map_or(Ok(()), Classic::check)
    }

    /// The size of generation 0.
    pub(super) fn first_size(&self, parameters: usize) -> usize {
        if self.classic.is_some() {
            self.particles
        } else {
            self.particles.min(auto::first_size(parameters))
        }
    }

    /// Whether the rest of the budget is better spent on particles than on a lower tolerance.
    pub(super) fn budget_is_short(&self, last: &Generation<T>) -> bool {
        let left = T::from_u64(self.budget.saturating_sub(last.total_simulations));
        let can_refill = left * last.acceptance() > T::of(0.5) * T::from_usize(self.particles);
        let has_goal = self.floor.is_some_and(|floor| last.tolerance > floor);
        self.classic.is_none()
            && !has_goal
            && !can_refill
            && left < T::of(0.25) * T::from_u64(self.budget)
    }

    pub(super) fn has_tolerance(&self) -> bool {
        self.floor.is_some()
            || self
                .classic
                .is_some_and(|classic| !classic.tolerances.is_empty())
    }
}
