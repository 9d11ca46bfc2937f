//! What a run reports as it goes, and why it ends.

use core::fmt;

use crate::Real;
use crate::psis::Tail;

/// Why a run ended. In each case the last good population is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Stop {
    /// The budget of simulations is spent.
    Budget,
    /// The tolerance reached its floor, which is zero by default, or the end of its list.
    Tolerance,
    /// Too few simulations were being accepted.
    Acceptance,
    /// Every particle is at one distance, so there is no smaller tolerance to try.
    Stalled,
    /// The weight fell on a single particle, or the particles on a single point.
    Collapsed,
    /// Nearly every proposal fell outside the prior.
    Proposals,
}

impl Stop {
    /// One lower-case word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Budget => "budget",
            Self::Tolerance => "tolerance",
            Self::Acceptance => "acceptance",
            Self::Stalled => "stalled",
            Self::Collapsed => "collapsed",
            Self::Proposals => "proposals",
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Budget => "the budget was spent",
            Self::Tolerance => "the tolerance reached its floor",
            Self::Acceptance => "the acceptance rate fell below its minimum",
            Self::Stalled => "the tolerance could fall no further",
            Self::Collapsed => "the population collapsed",
            Self::Proposals => "nearly every proposal fell outside the prior",
        })
    }
}

/// The record of a finished generation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Generation<T> {
    /// Its number. Generation 0 is drawn from the prior.
    pub index: u64,
    /// Its tolerance. For generation 0, the largest distance.
    pub tolerance: T,
    /// Its proposals, including those outside the prior.
    pub proposals: u64,
    /// Its simulations.
    pub simulations: u64,
    /// How many of them failed.
    pub failed: u64,
    /// How many of them were within the tolerance.
    pub accepted: u64,
    /// The simulations of the whole run up to its end.
    pub total_simulations: u64,
    /// The size of its population.
    pub particles: usize,
    /// The effective sample size of its population.
    pub ess: T,
    /// The Pareto fit to its weights, before any smoothing.
    pub tail: Tail<T>,
}

impl<T: Real> Generation<T> {
    /// Accepted over simulated.
    pub fn acceptance(&self) -> T {
        T::from_u64(self.accepted) / T::from_u64(self.simulations)
    }
}
