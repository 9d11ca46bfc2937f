//! What an experiment declares.

use std::fmt::Display;
use std::sync::Arc;

use agnesi::{Key, Stream};
use anyhow::Result;

use super::chart::Chart;
use super::claim::{Claim, Quantity};
use super::results::Row;

/// One experiment of a paper.
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    /// Its name on the command line, and the stem of its files.
    pub name: &'static str,
    /// One line about it, with its place in the paper.
    pub title: &'static str,
    pub(super) plan: fn(Size) -> Plan,
}

/// How much work the experiments do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Enough to see each experiment work, and too little to test most claims.
    Reduced,
    /// The published sizes and replicates.
    Full,
}

impl Size {
    /// One lower-case word.
    pub fn name(self) -> &'static str {
        self.pick("full", "reduced")
    }

    pub(super) fn pick<T>(self, full: T, reduced: T) -> T {
        if self == Self::Full { full } else { reduced }
    }
}

pub(super) struct Plan {
    /// The set-up in a sentence or two, with the sizes in use.
    pub setup: String,
    /// How many times each case that is added from now on will run.
    pub replicates: u64,
    pub jobs: Vec<Job>,
    pub charts: Vec<Chart>,
    pub claims: Vec<Claim>,
    /// Published figures that are shown beside ours without a verdict.
    pub quotes: Vec<(Quantity, f64)>,
}

type Measure = dyn Fn(&mut Trial) -> Result<()> + Send + Sync;

/// One replicate of one case.
pub(super) struct Job {
    series: String,
    x: String,
    replicate: u64,
    measure: Arc<Measure>,
}

/// Where a job gets its seed and leaves its measurements.
pub(super) struct Trial<'a> {
    job: &'a Job,
    rows: Vec<Row>,
}

impl Plan {
    pub fn new(replicates: u64, setup: impl Into<String>) -> Self {
        Self {
            setup: setup.into(),
            replicates,
            jobs: Vec::new(),
            charts: Vec::new(),
            claims: Vec::new(),
            quotes: Vec::new(),
        }
    }

    /// Adds the case at one point `x` of one series.
    pub fn case(
        &mut self,
        series: impl Display,
        x: impl Display,
        measure: impl Fn(&mut Trial) -> Result<()> + Send + Sync + 'static,
    ) {
        let measure = Arc::new(measure);
        self.jobs.extend((1..=self.replicates).map(|replicate| Job {
            series: series.to_string(),
            x: x.to_string(),
            replicate,
            measure: measure.clone(),
        }));
    }

    /// Adds a case that is computed and not simulated, and so needs no replicates.
    pub fn exact(
        &mut self,
        measure: &'static str,
        series: impl Display,
        x: impl Display,
        value: f64,
    ) {
        let record = move |trial: &mut Trial| {
            trial.record(measure, value);
            Ok(())
        };
        self.jobs.push(Job {
            series: series.to_string(),
            x: x.to_string(),
            replicate: 1,
            measure: Arc::new(record),
        });
    }
}

impl Job {
    pub fn run(&self) -> Result<Vec<Row>> {
        let mut trial = Trial {
            job: self,
            rows: Vec::new(),
        };
        (self.measure)(&mut trial)?;
        Ok(trial.rows)
    }
}

impl Trial<'_> {
    /// The replicate's number, so that `--seed` repeats a run on the command line.
    pub fn seed(&self) -> u64 {
        self.job.replicate
    }

    /// Random numbers apart from those of a sampler with this trial's seed.
    pub fn rng(&self) -> Stream {
        Key::new(self.seed()).child(u64::MAX).stream(0)
    }

    pub fn record(&mut self, measure: &str, value: f64) {
        self.record_at(measure, &self.job.x, value);
    }

    /// Records one point of a curve that a single run traces.
    pub fn record_at(&mut self, measure: &str, x: impl Display, value: f64) {
        self.push(measure, &self.job.series, x, value);
    }

    /// Records a measurement for another series, which shares this run's work.
    pub fn record_for(&mut self, measure: &str, series: impl Display, value: f64) {
        self.push(measure, series, &self.job.x, value);
    }

    fn push(&mut self, measure: &str, series: impl Display, x: impl Display, value: f64) {
        let (measure, series, x) = (measure.to_owned(), series.to_string(), x.to_string());
        self.rows.push(Row {
            measure,
            series,
            x,
            replicate: self.job.replicate,
            value,
        });
    }
}
