//! The generation loop.

use super::Kernel;
use super::batch::{Batch, Model, Tally};
use super::learnt::Learner;
use super::ledger::{Ledger, Phase, Progress};
use super::metric::{Distance, Metric};
use super::optional::Optional;
use super::outcome::{Generation, Stop};
use super::policy::{Plan, Situation};
use super::pool::{Layout, Pool, Unweighed};
use super::proposal::Proposal;
use super::round::{CustomDistance, Round};
use super::settings::Settings;
use super::space::Space;
use super::table::Table;
use crate::numbers::memory::{head_mut, take};
use crate::prior::{Prior, RealOf};
use crate::{Error, Key, LANES, Lanes, Point, Real, Vector};

/// An ABC-SMC run with prior `P` and summaries `S`, in memory that the caller lends.
pub struct Abc<'m, P: Prior, S: Point> {
    pub(super) round: Round<'m, P, S>,
    pub(super) ledger: Ledger<'m, RealOf<P>>,
    learner: Option<Learner<'m, RealOf<P>>>,
}

/// What a run needs next.
pub enum Task<'a, 'm, P: Prior, S: Point> {
    /// Simulate some or all of [`Ledger::pending`]: ask, simulate, judge, then tell in order.
    Simulate {
        /// For workers to share.
        round: &'a Round<'m, P, S>,
        /// For one owner.
        ledger: &'a mut Ledger<'m, RealOf<P>>,
    },
    /// Pass some or all of these particles to [`Round::weigh`].
    Weigh {
        /// For workers to share.
        round: &'a Round<'m, P, S>,
        /// For workers to split.
        particles: Unweighed<'a, RealOf<P>>,
    },
    /// A generation has finished, and is now the population.
    Finished(Generation<RealOf<P>>),
    /// The run is over.
    Stopped(Stop),
}

impl<'m, T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Abc<'m, P, S> {
    /// Sets up a run in `memory`, which holds at least [`Settings::memory_len`] numbers.
    ///
    /// # Errors
    /// If a setting is out of range, an observed summary is not finite, the prior cannot be sampled
    /// or has nothing free, or the memory is too short.
    pub fn new(
        prior: P,
        observed: S,
        settings: Settings<'m, T>,
        memory: &'m mut [T],
    ) -> Result<Self, Error> {
        let space = Space::new(prior)?;
        let layout = Layout {
            free: space.free,
            summaries: observed.as_ref().len(),
        };
        settings.check(layout.free, layout.summaries)?;
        Error::require(
            observed.as_ref().iter().all(|x| x.is_finite()),
            "the observed summaries",
            "finite",
        )?;
        let needed = settings.memory_len(layout.free, layout.summaries);
        if memory.len() < needed {
            return Err(Error::Memory {
                given: memory.len(),
                needed,
            });
        }
        let mut memory = head_mut(memory, needed);
        memory.fill(T::ZERO);
        let (particles, first_size) = (settings.particles, settings.first_size(layout.free));
        let kernel = settings
            .classic
            .map_or(Kernel::Cauchy, |classic| classic.kernel);
        let Optional {
            mixed, chi_square, ..
        } = settings.optional;
        let round = Round {
            space,
            observed,
            key: Key::new(settings.seed),
            twins: 2 * (first_size as u64 / 16).min(8),
            cutoff: T::INFINITY,
            proposal: Proposal::new(
                (kernel, chi_square),
                mixed,
                particles,
                layout.free,
                &mut memory,
            ),
            metric: Metric::new(layout.summaries, &mut memory),
            custom_distance: None,
        };
        let progress = Progress {
            phase: Phase::Simulating,
            stop: None,
            plan: Plan::fresh(T::INFINITY, first_size),
            run: Tally::default(),
            generation: Tally::default(),
            accepted: 0,
            block_end: 0,
            last: None,
            noise_free: false,
        };
        let ledger = Ledger {
            settings,
            progress,
            population: Pool::new(particles, layout, &mut memory),
            incoming: Pool::new(particles, layout, &mut memory),
            table: Table::new(layout, &mut []),
            scratch: take(&mut memory, 2 * particles),
        };
        Ok(Self {
            round,
            ledger,
            learner: None,
        })
    }

    /// Compares summaries by `distance(simulated, observed)`. NaN marks a failed simulation.
    ///
    /// # Errors
    /// [`Error::OutOfOrder`] once the run has begun.
    pub fn with_distance(mut self, distance: CustomDistance<'m, S>) -> Result<Self, Error> {
        self.require_unstarted()?;
        self.round.custom_distance = Some(distance);
        Ok(self)
    }

    /// Keeps the latest simulations in `table`, sized by [`table_len`](super::table_len), for the
    /// learnt distance and for refinement.
    ///
    /// # Errors
    /// If the table is too short for 100 rows, or the run has begun.
    pub fn with_table(mut self, mut table: &'m mut [T]) -> Result<Self, Error> {
        self.require_unstarted()?;
        let layout = self.round.layout();
        let needed = super::table_len(100, layout.free, layout.summaries);
        if table.len() < needed {
            return Err(Error::Memory {
                given: table.len(),
                needed,
            });
        }
        self.learner = Some(Learner::new(layout, &mut self.round.metric, &mut table));
        self.ledger.table = Table::new(layout, table);
        Ok(self)
    }

    fn require_unstarted(&self) -> Result<(), Error> {
        if self.ledger.progress.block_end == 0 {
            Ok(())
        } else {
            Err(Error::OutOfOrder)
        }
    }

    /// The distance in use, or `None` if it is the caller's own.
    pub fn distance(&self) -> Option<Distance> {
        let Ledger {
            settings, table, ..
        } = &self.ledger;
        let default = match (settings.has_tolerance(), table.capacity) {
            (true, _) => Distance::Euclidean,
            (false, 0) => Distance::Scaled,
            (false, _) => Distance::Learnt,
        };
        self.round
            .custom_distance
            .is_none()
            .then(|| settings.distance.unwrap_or(default))
    }

    /// The present round, from which workers make their batches.
    pub fn round(&self) -> &Round<'m, P, S> {
        &self.round
    }

    /// Runs to the end on this thread.
    ///
    /// # Errors
    /// [`Error::NoPopulation`] if too few simulations succeed.
    pub fn run(&mut self, mut model: impl Model<P::Point, S>) -> Result<Stop, Error> {
        let mut batch = self.round.batch::<LANES>();
        loop {
            if let Some(stop) = self.advance(&mut model, &mut batch, u32::MAX)? {
                return Ok(stop);
            }
        }
    }

    /// Does one bounded piece of the run: at most `limit` proposals, or as many weights, or the
    /// work between two generations. Returns the stop once there is one.
    ///
    /// # Errors
    /// [`Error::NoPopulation`] if too few simulations succeed.
    pub fn advance<const L: usize>(
        &mut self,
        model: &mut impl Model<P::Point, S>,
        batch: &mut Batch<P::Point, S, L>,
        limit: u32,
    ) -> Result<Option<Stop>, Error> {
        match self.next_task()? {
            Task::Simulate { round, ledger } => {
                let mut numbers = ledger.pending();
                numbers.end = numbers
                    .end
                    .min(numbers.start.saturating_add(limit.max(1).into()));
                while !numbers.is_empty() {
                    round.ask(&mut numbers, batch);
                    if !batch.is_empty() {
                        model.simulate(batch);
                        round.judge(batch);
                    }
                    ledger.tell(batch.tally(), batch.rows())?;
                }
            }
            Task::Weigh { round, particles } => {
                if let Some(first) = particles.chunks(limit as usize).next() {
                    round.weigh(first, batch);
                }
            }
            Task::Finished(_) => {}
            Task::Stopped(stop) => return Ok(Some(stop)),
        }
        Ok(None)
    }

    /// Says what the run needs next. A task may be left part done, and the rest is offered again.
    /// Between generations this fits the next proposal, in O(N p²).
    ///
    /// # Errors
    /// [`Error::NoPopulation`] if too few simulations succeed.
    pub fn next_task(&mut self) -> Result<Task<'_, 'm, P, S>, Error> {
        let lacks_table =
            self.distance() == Some(Distance::Learnt) && self.ledger.table.capacity == 0;
        Error::require(
            !lacks_table,
            "the distance",
            "euclidean or scaled unless a table is lent",
        )?;
        loop {
            let Progress {
                stop,
                phase,
                last,
                run,
                accepted,
                ..
            } = self.ledger.progress;
            let outcome = match (stop, phase) {
                (Some(stop), _) if last.is_some() => return Ok(Task::Stopped(stop)),
                (Some(_), _) => {
                    return Err(Error::NoPopulation {
                        simulations: run.simulations,
                        finite: accepted,
                    });
                }
                (None, Phase::Planning) => self.plan(),
                (None, Phase::Simulating) if self.ledger.pending().is_empty() => {
                    self.ledger.review()
                }
                (None, Phase::Simulating) => {
                    return Ok(Task::Simulate {
                        round: &self.round,
                        ledger: &mut self.ledger,
                    });
                }
                (None, Phase::Weighing(done)) => {
                    let rest = self
                        .ledger
                        .incoming
                        .weights()
                        .get(done..)
                        .unwrap_or_default();
                    if let Some(skipped) = rest.iter().position(|weight| weight.is_nan()) {
                        self.ledger.progress.phase = Phase::Weighing(done + skipped);
                        let particles = self.ledger.incoming.unweighed(done + skipped);
                        return Ok(Task::Weigh {
                            round: &self.round,
                            particles,
                        });
                    }
                    let outcome = self.ledger.finish();
                    if outcome.is_ok() && last.is_none() {
                        self.survey_prior();
                    }
                    if let (Ok(()), Some(record)) = (outcome, self.generation()) {
                        return Ok(Task::Finished(record));
                    }
                    outcome
                }
            };
            self.ledger.progress.stop = outcome.err();
        }
    }

    /// Learns from generation 0 the summaries' scales, and whether they have any noise.
    fn survey_prior(&mut self) {
        let scales = matches!(self.distance(), Some(Distance::Scaled | Distance::Learnt));
        let Ledger {
            population,
            progress,
            scratch,
            ..
        } = &mut self.ledger;
        progress.noise_free = twins_agree(population, self.round.twins as usize);
        if scales {
            self.round.metric.scale_to(population.rows(), scratch);
            self.remeasure(false);
        }
        self.ledger.tighten_tolerance();
    }

    /// Measures the population again, after learning the distance afresh if asked to.
    fn remeasure(&mut self, learn: bool) {
        let layout = self.round.layout();
        let Round {
            observed, metric, ..
        } = &mut self.round;
        let (mut summaries, mut scratch) =
            (observed.filled(Lanes::ZERO), observed.filled(Lanes::ZERO));
        let lanes = &mut [summaries.as_mut(), scratch.as_mut()];
        let Ledger {
            population, table, ..
        } = &mut self.ledger;
        if let Some(learner) = self.learner.as_mut().filter(|_| learn) {
            metric.remeasure(table.used_mut(), layout, observed.as_ref(), lanes);
            learner.learn(metric, table, observed.as_ref());
        }
        metric.remeasure(population.values_mut(), layout, observed.as_ref(), lanes);
    }

    fn plan(&mut self) -> Result<(), Stop> {
        let moves_on = |last: Generation<T>| {
            last.tolerance > T::ZERO && !self.ledger.settings.budget_is_short(&last)
        };
        if self.distance() == Some(Distance::Learnt) && self.generation().is_some_and(moves_on) {
            // Survivors were accepted under earlier distances too. That narrows their region in
            // summary space, which any ABC posterior is free to do, and leaves their weights valid.
            self.remeasure(true);
            self.ledger.tighten_tolerance();
        }
        let Self { round, ledger, .. } = self;
        let last = ledger.progress.last.ok_or(Stop::Collapsed)?;
        let template = &round.space.template;
        let (mut points, mut white) = (template.filled(Lanes::ZERO), template.filled(Lanes::ZERO));
        let plan = (ledger.settings.optional.policy)(Situation {
            settings: &ledger.settings,
            last,
            last_plan: ledger.progress.plan,
            population: &ledger.population,
            incoming: &mut ledger.incoming,
            proposal: &mut round.proposal,
            rng: round.key.child(1).stream(last.index),
            scratch: ledger.scratch,
            lanes: [points.as_mut(), white.as_mut()],
        })?;
        round.cutoff = if ledger.table.capacity > 0 {
            T::INFINITY
        } else {
            plan.tolerance
        };
        ledger.begin(plan);
        Ok(())
    }
}

/// Whether the twins among the first rows gave equal summaries, and different parameters did not.
fn twins_agree<T: Real>(first: &Pool<'_, T>, twins: usize) -> bool {
    let (mut rows, mut has_twins) = (first.rows().take(twins), false);
    let Some(mut last) = rows.next() else {
        return false;
    };
    for row in rows {
        let are_twins = row.position == last.position;
        if are_twins != (row.summaries == last.summaries) {
            return false;
        }
        (last, has_twins) = (row, has_twins || are_twins);
    }
    has_twins
}
