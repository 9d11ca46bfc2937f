//! What a method decides between generations. The loop around it is the same for every method.

use super::outcome::{Generation, Stop};
use super::pool::Pool;
use super::proposal::Proposal;
use super::settings::Settings;
use crate::{LANES, Lanes, Real, Stream};

/// Fits the next proposal, moves any survivors to `incoming`, and says what to simulate.
pub(super) type Policy<T> = fn(Situation<'_, '_, T>) -> Result<Plan<T>, Stop>;

/// What a policy sees and may change.
pub(super) struct Situation<'a, 'm, T> {
    pub settings: &'a Settings<'m, T>,
    /// The record of `population`, with its tolerance under the present distance.
    pub last: Generation<T>,
    /// The plan that made `population`.
    pub last_plan: Plan<T>,
    pub population: &'a Pool<'m, T>,
    pub incoming: &'a mut Pool<'m, T>,
    pub proposal: &'a mut Proposal<'m, T>,
    pub rng: Stream,
    /// Two numbers for each particle.
    pub scratch: &'a mut [T],
    /// Two positions in lanes.
    pub lanes: [&'a mut [Lanes<T, LANES>]; 2],
}

/// One generation's orders.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Plan<T> {
    pub tolerance: T,
    /// How many acceptances to aim for.
    pub wanted: u64,
    /// How many will do, so that a small shortfall does not cost workers another wait.
    pub enough: u64,
    /// How many particles were carried over.
    pub survivors: usize,
    /// How many generations running, this one included, have held the tolerance to gain particles.
    pub filling: u32,
}

impl<T: Real> Plan<T> {
    /// A whole new population.
    pub fn fresh(tolerance: T, size: usize) -> Self {
        Self {
            tolerance,
            wanted: size as u64,
            enough: size as u64,
            survivors: 0,
            filling: 0,
        }
    }
}
