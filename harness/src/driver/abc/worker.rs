//! One worker's share of a generation: simulations and weights.

use std::ops::Range;

use agnesi::abc::{Batch, Model, Round, Tally, Unweighed};
use agnesi::{LANES, Point};
use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::driver::SharedPrior;
use crate::driver::workers::Piece;

/// A simulator that can end the run with an error. Every [`Model`], and so every closure, is one.
///
/// `L` is the most proposals that it takes at once.
pub trait Simulate<P: Point, S: Point<Real = P::Real>, const L: usize = LANES> {
    /// Gives each proposal in the batch its summaries.
    fn try_simulate(&mut self, batch: &mut Batch<P, S, L>) -> Result<()>;
}

impl<P: Point, S: Point<Real = P::Real>, M: Model<P, S>> Simulate<P, S> for M {
    fn try_simulate(&mut self, batch: &mut Batch<P, S>) -> Result<()> {
        self.simulate(batch);
        Ok(())
    }
}

/// What a worker found for a stretch of proposals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Judged {
    pub tally: Tally,
    pub rows: Vec<f64>,
}

/// Aligned so that neighbouring workers share no cache line.
#[repr(align(128))]
pub(super) struct Worker<P: SharedPrior, S: Point<Real = f64>, M, const L: usize> {
    /// Made on the worker's own thread, and only if it ever gets work.
    batch: Option<Box<Batch<P::Point, S, L>>>,
    simulator: M,
}

impl<P: SharedPrior, S: Point<Real = f64>, M: Simulate<P::Point, S, L>, const L: usize>
    Worker<P, S, M, L>
{
    pub fn new(simulator: M) -> Self {
        Self {
            batch: None,
            simulator,
        }
    }

    pub fn simulate(
        &mut self,
        round: &Round<'_, P, S>,
        numbers: Range<u64>,
    ) -> Result<Piece<Judged>> {
        let batch = self.batch.get_or_insert_with(|| Box::new(round.batch()));
        Piece::of(numbers, |mut numbers| {
            let mut judged = Judged {
                tally: Tally::starting_at(numbers.start),
                rows: Vec::new(),
            };
            while !numbers.is_empty() {
                round.ask(&mut numbers, batch);
                if !batch.is_empty() {
                    self.simulator.try_simulate(batch)?;
                    round.judge(batch);
                }
                judged.tally.extend(batch.tally());
                batch.rows().for_each(|row| judged.rows.extend(row));
            }
            Ok(judged)
        })
    }

    pub fn weigh(&mut self, round: &Round<'_, P, S>, particles: Unweighed<'_, f64>) -> Result<()> {
        round.weigh(
            particles,
            self.batch.get_or_insert_with(|| Box::new(round.batch())),
        );
        Ok(())
    }
}
