//! ABC on threads or ranks, from a model and options to a result with its verdict.

mod finish;
mod generations;
mod options;
mod verdict;

use agnesi::abc::{Abc, Batch, Model};
use agnesi::prior::Prior;
use agnesi::{LANES, Point};
use anyhow::{Result, ensure};

pub use options::{AbcOptions, DEFAULT_BUDGET, DEFAULT_DRAWS, Refine};

pub(super) use finish::{PLOTTED_DRAWS, prior_draws};

use super::{Dismissed, OrRefuse, Run, Started};
use crate::output::{Outcome, check_names};
use generations::{Generations, Journal};
use options::Shape;

/// A distance of the user's own, from simulated to observed summaries.
pub type CustomDistance<'a, S> = &'a (dyn Fn(&S, &S) -> f64 + Sync);

/// What is to be inferred, and from which data.
pub struct Study<'a, P, S> {
    /// The name of each parameter.
    pub names: Vec<String>,
    /// The prior.
    pub prior: P,
    /// The observed summaries.
    pub observed: S,
    /// The name of each summary.
    pub summary_names: Vec<String>,
    /// A distance to use in place of the built-in ones.
    pub distance: Option<CustomDistance<'a, S>>,
}

impl<P, S: Point> Study<'_, P, S> {
    /// A study whose summaries are named by their numbers.
    pub fn new(names: impl IntoIterator<Item: Into<String>>, prior: P, observed: S) -> Self {
        let numbers = 1..=observed.as_ref().len();
        Self {
            names: names.into_iter().map(Into::into).collect(),
            prior,
            observed,
            summary_names: numbers.map(|number| format!("summary {number}")).collect(),
            distance: None,
        }
    }
}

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

/// A prior over `f64` that workers can share.
pub trait SharedPrior: Prior<Point: Point<Real = f64>> + Clone + Sync {}

impl<P: Prior<Point: Point<Real = f64>> + Clone + Sync> SharedPrior for P {}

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
        let probe = finish::prior_draws(&study.prior, 0, 4);
        check(study, probe.len() / 4).or_refuse()?;
        options.check(Shape::of(study)).or_refuse()?;
        options
            .describe(self.clone(), study.distance.is_some())
            .fingerprint("parameter names", study.names.join("\n"))
            .fingerprint_numbers("prior", &probe)
            .fingerprint_numbers("observed summaries", study.observed.as_ref())
            .start("abc")
    }
}

fn check<P, S: Point>(study: &Study<'_, P, S>, parameters: usize) -> Result<()> {
    let counts = [
        (study.names.len(), parameters, "parameters"),
        (
            study.summary_names.len(),
            study.observed.as_ref().len(),
            "summaries",
        ),
    ];
    for (names, count, what) in counts {
        ensure!(names == count, "there are {names} names for {count} {what}");
    }
    check_names(&study.names)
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
