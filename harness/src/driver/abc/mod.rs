//! ABC on threads or ranks, from a model and options to a result with its verdict.

mod finish;
mod generations;
mod journal;
mod options;
mod study;
mod verdict;
mod worker;

use agnesi::Point;
use agnesi::abc::{Abc, Model};
use anyhow::Result;

pub use options::{AbcOptions, DEFAULT_BUDGET, DEFAULT_DRAWS, Refine};
pub use study::{CustomDistance, Study};
pub use worker::Simulate;

use super::{Dismissed, OrRefuse, Run, SharedPrior, Started};
use crate::output::Outcome;
use generations::Generations;
use journal::Journal;
use study::Shape;

impl Run {
    /// Fits `study` by ABC, with a clone of `simulator` for each worker, and writes the files.
    ///
    /// The settings, names, data and prior identify the run. The simulator's code cannot, so give
    /// it a version with [`Run::identify`] if it may change.
    pub fn abc<P: SharedPrior, S: Point<Real = f64>>(
        &self,
        study: &Study<'_, P, S>,
        options: &AbcOptions,
        simulator: impl Model<P::Point, S> + Clone + Send,
    ) -> Result<Outcome> {
        let mut started = self.start_abc(study, options)?;
        let outcome = started.abc(study, options, || simulator.clone())?;
        started.publish(&outcome)?;
        Ok(outcome)
    }

    /// The first step of [`Run::abc`]: checks the set-up and claims the folder.
    pub fn start_abc<P: SharedPrior, S: Point<Real = f64>>(
        &self,
        study: &Study<'_, P, S>,
        options: &AbcOptions,
    ) -> Result<Started> {
        study.check().or_refuse()?;
        options.check(Shape::of(study)).or_refuse()?;
        options
            .describe(self.clone(), study.distance.is_some())
            .identify_parameters(&study.names, &study.prior)
            .fingerprint_numbers("observed summaries", study.observed.as_ref())
            .start("abc")
    }
}

impl Started {
    /// The second step of [`Run::abc`]: runs to the end, with a `simulator()` for each worker.
    pub fn abc<
        P: SharedPrior,
        S: Point<Real = f64>,
        M: Simulate<P::Point, S, L> + Send,
        const L: usize,
    >(
        &mut self,
        study: &Study<'_, P, S>,
        options: &AbcOptions,
        simulator: impl Fn() -> M,
    ) -> Result<Outcome> {
        let shape = Shape::of(study);
        let saved = self.resume(|checkpoint| checkpoint.reader().value::<Journal>())?;
        let mut journal = match saved {
            Some(saved) => saved.extended(options).or_refuse()?,
            None => Journal::new(options.particles(shape), options.budget),
        };
        self.run.cluster.share(&mut journal.particles)?;

        let settings = options
            .settings(journal.particles, study.distance.is_some())
            .seed(self.run.seed);
        settings.check(shape.free, shape.summaries).or_refuse()?;
        let mut memory = vec![0.0; settings.memory_len(shape.free, shape.summaries)];
        let mut table = vec![0.0; options.table_len(shape)];
        let mut abc = Abc::new(
            study.prior.clone(),
            study.observed.clone(),
            settings,
            &mut memory,
        )
        .or_refuse()?;
        if let Some(distance) = study.distance {
            abc = abc.with_distance(distance)?;
        }
        if !table.is_empty() {
            abc = abc.with_table(&mut table)?;
        }

        let rank = self.run.rank();
        let generations = Generations::resume(self, journal, &mut abc, simulator)?;
        if rank > 0 {
            generations.assist(&mut abc)?;
            return Err(Dismissed.into());
        }
        let (stop, journal) = generations.lead(&mut abc)?;
        finish::outcome(&self.run, study, options, &abc, stop, journal)
    }
}
