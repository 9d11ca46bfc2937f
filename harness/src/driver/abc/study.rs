//! What an ABC run is to infer, and from which data.

use agnesi::Point;
use anyhow::{Result, ensure};

use crate::driver::SharedPrior;
use crate::driver::prior::check_parameters;

/// The simulations kept for the learnt distance and refinement, if they fit in [`TABLE_NUMBERS`].
const TABLE_ROWS: usize = 50_000;
const TABLE_NUMBERS: usize = 1 << 24;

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

impl<P: SharedPrior, S: Point> Study<'_, P, S> {
    pub(super) fn check(&self) -> Result<()> {
        check_parameters(&self.names, &self.prior)?;
        let (named, count) = (self.summary_names.len(), self.observed.as_ref().len());
        ensure!(
            named == count,
            "there are {named} names for {count} summaries"
        );
        Ok(())
    }
}

/// The sizes of a model.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub parameters: usize,
    /// The parameters that are not fixed.
    pub free: usize,
    pub summaries: usize,
}

impl Shape {
    pub fn table_rows(self) -> usize {
        TABLE_ROWS.min(TABLE_NUMBERS / (self.free + self.summaries))
    }

    pub fn of<P: SharedPrior, S: Point>(study: &Study<'_, P, S>) -> Self {
        let parameters = study.names.len();
        let free = (0..parameters)
            .filter(|&index| !study.prior.domain(index).is_fixed())
            .count();
        Self {
            parameters,
            free,
            summaries: study.observed.as_ref().len(),
        }
    }
}
