//! The one owner's side of a generation: what has been told, and how much more to hand out.

use core::ops::Range;

use super::batch::Tally;
use super::outcome::{Generation, Stop};
use super::policy::Plan;
use super::pool::Pool;
use super::settings::Settings;
use super::table::Table;
use crate::math::sqrt;
use crate::numbers::memory::{collect, copy};
use crate::psis::{self, Tail};
use crate::{Error, Real, linalg};

/// A generation gives up after this many proposals, plus [`PROPOSALS_PER_SIMULATION`] for each that
/// fell inside the prior.
const FREE_PROPOSALS: u64 = 1_000_000;
const PROPOSALS_PER_SIMULATION: u64 = 50_000;

/// Generation 0 gives up when this many simulations have failed and none has not.
const HOPELESS_FAILURES: u64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Phase {
    Simulating,
    /// Every particle before this one has its weight.
    Weighing(usize),
    Planning,
}

/// Everything about a run's progress that is not in lent memory.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Progress<T> {
    pub phase: Phase,
    pub stop: Option<Stop>,
    pub plan: Plan<T>,
    pub run: Tally,
    pub generation: Tally,
    pub accepted: u64,
    /// The end of the block of proposals that has been handed out.
    pub block_end: u64,
    /// The record of the population, once there is one.
    pub last: Option<Generation<T>>,
    pub noise_free: bool,
}

/// Takes the results of simulations, in the order of their numbers.
pub struct Ledger<'m, T> {
    pub(super) settings: Settings<'m, T>,
    pub(super) progress: Progress<T>,
    /// The last finished generation.
    pub(super) population: Pool<'m, T>,
    /// The survivors, then the particles accepted so far.
    pub(super) incoming: Pool<'m, T>,
    pub(super) table: Table<'m, T>,
    pub(super) scratch: &'m mut [T],
}

impl<T: Real> Ledger<'_, T> {
    /// The numbers of the proposals that are handed out and not yet told.
    ///
    /// A block's size depends only on the run's state, and all of it counts, so the result and the
    /// number of simulations are the same however it is shared out.
    pub fn pending(&self) -> Range<u64> {
        self.progress.run.end()..self.progress.block_end
    }

    /// The counts of the whole run so far.
    pub fn totals(&self) -> Tally {
        self.progress.run
    }

    /// Takes the results of the next proposals: a judged batch's, or several joined in order.
    ///
    /// # Errors
    /// [`Error::OutOfOrder`] if they are not the first of those pending. Nothing is taken then.
    #[inline]
    pub fn tell(
        &mut self,
        tally: Tally,
        rows: impl IntoIterator<Item: IntoIterator<Item = T>>,
    ) -> Result<(), Error> {
        let pending = self.pending();
        let fits = tally.failed <= tally.simulations
            && tally.simulations <= tally.proposals
            && tally.proposals <= pending.end.saturating_sub(pending.start);
        if tally.first != pending.start || !fits {
            return Err(Error::OutOfOrder);
        }
        let progress = &mut self.progress;
        progress.run.extend(tally);
        progress.generation.extend(tally);
        // Draws from the prior need no weighing.
        let ln_weight = if progress.last.is_none() {
            T::ZERO
        } else {
            T::NAN
        };
        for values in rows {
            let mut values = values.into_iter();
            let distance = values.next().unwrap_or(T::NAN);
            let (mut row, mut duplicate): (&mut [T], &mut [T]) = (&mut [], &mut []);
            if distance <= progress.plan.tolerance {
                row = self.incoming.push(ln_weight);
                progress.accepted += 1;
            }
            if self.table.capacity > 0 {
                (row, duplicate) = (self.table.push(), row);
            }
            if let [first, rest @ ..] = row {
                *first = distance;
                collect(values, rest);
            }
            copy(duplicate, row);
        }
        Ok(())
    }

    /// Starts a generation.
    pub(super) fn begin(&mut self, plan: Plan<T>) {
        let generation = Tally::starting_at(self.progress.run.end());
        self.progress = Progress {
            phase: Phase::Simulating,
            plan,
            generation,
            accepted: 0,
            ..self.progress
        };
    }

    /// Once a block is told, hands out another or moves on to the weights.
    pub(super) fn review(&mut self) -> Result<(), Stop> {
        let Progress {
            plan,
            run,
            generation,
            accepted,
            last,
            ..
        } = self.progress;
        let budget_left = self.settings.budget.saturating_sub(run.simulations);
        // What the survivors and a few more particles say is worth keeping when the budget ends.
        let worth_keeping = budget_left == 0 && plan.survivors > 0 && accepted > 0;
        if accepted >= plan.enough || worth_keeping {
            self.progress.phase = Phase::Weighing(plan.survivors);
            return Ok(());
        }
        let affordable = match last {
            Some(_) => (T::from_u64(plan.wanted) / self.settings.min_acceptance).to_u64(),
            None if accepted == 0 => HOPELESS_FAILURES.max(plan.wanted),
            None => u64::MAX,
        };
        let allowed = generation
            .simulations
            .saturating_mul(PROPOSALS_PER_SIMULATION)
            .saturating_add(FREE_PROPOSALS);
        let limits = [
            (budget_left, Stop::Budget),
            (
                affordable.saturating_sub(generation.simulations),
                Stop::Acceptance,
            ),
            (
                allowed.saturating_sub(generation.proposals),
                Stop::Proposals,
            ),
        ];
        let mut size = self.block_size();
        for (left, stop) in limits {
            if left == 0 {
                return Err(stop);
            }
            size = size.min(left);
        }
        self.progress.block_end = run.end().saturating_add(size);
        Ok(())
    }

    /// About as many proposals as should finish the generation.
    fn block_size(&self) -> u64 {
        let Progress {
            plan,
            generation,
            accepted,
            last,
            ..
        } = self.progress;
        let missing = T::from_u64(plan.wanted - accepted);
        let cost =
            |proposals: u64, accepted: u64| T::from_u64(proposals + 1) / T::from_u64(accepted + 1);
        let size = if generation.proposals == 0 {
            missing * last.map_or(T::ONE, |last| cost(last.proposals, last.accepted))
        } else {
            // Two standard deviations more make a third block rare. A rate from few acceptances is
            // not trusted far.
            let size =
                (missing + T::of(2.0) * sqrt(missing)) * cost(generation.proposals, accepted);
            size.at_most(T::from_u64(generation.proposals) * T::of(4.0))
        };
        size.to_u64().max(1)
    }

    /// Joins the weighed particles to the survivors, and makes them the population.
    pub(super) fn finish(&mut self) -> Result<(), Stop> {
        let Progress {
            plan,
            run,
            generation,
            accepted,
            last,
            ..
        } = self.progress;
        let weights = self.incoming.weights_mut();
        let fresh = weights.get_mut(plan.survivors..).unwrap_or_default();
        let usable = psis::normalise(fresh);
        linalg::scale(fresh, psis::effective_size(fresh.iter().copied()));
        if !(usable && psis::rescale(weights)) {
            return Err(Stop::Collapsed);
        }
        let tail = match self.settings.optional.smooth {
            Some(smooth) => smooth(weights, self.scratch),
            None => psis::diagnose(weights, self.scratch),
        };
        let ess = self.incoming.ess();
        // Nearly all the weight on one particle can be a breakthrough, which later generations widen.
        if last.is_some() && ess < T::of(1.001) {
            return Err(Stop::Collapsed);
        }
        core::mem::swap(&mut self.population, &mut self.incoming);
        self.incoming.len = 0;
        let record = Generation {
            index: last.map_or(0, |last| last.index + 1),
            tolerance: plan.tolerance,
            proposals: generation.proposals,
            simulations: generation.simulations,
            failed: generation.failed,
            accepted,
            total_simulations: run.simulations,
            particles: self.population.len,
            ess,
            tail: tail.unwrap_or(Tail::Degenerate),
        };
        self.progress = Progress {
            phase: Phase::Planning,
            last: Some(record),
            ..self.progress
        };
        Ok(())
    }

    /// Records the population's largest distance as its tolerance.
    pub(super) fn tighten_tolerance(&mut self) {
        if let Some(last) = &mut self.progress.last {
            last.tolerance = self
                .population
                .rows()
                .map(|row| row.distance)
                .fold(T::ZERO, T::at_least);
        }
    }
}
