//! What both samplers' drivers do with the prior and its parameters' names.

use agnesi::prior::Prior;
use agnesi::{Key, Point};
use anyhow::{Result, ensure};

use super::Run;
use crate::output::{Draws, check_names};
use crate::report::PLOTTED_DRAWS;

/// A prior over `f64` that workers can share.
pub trait SharedPrior: Prior<Point: Point<Real = f64>> + Clone + Sync {}

impl<P: Prior<Point: Point<Real = f64>> + Clone + Sync> SharedPrior for P {}

/// Checks that there is one usable name for each parameter.
pub(super) fn check_parameters(names: &[String], prior: &impl SharedPrior) -> Result<()> {
    let (named, count) = (names.len(), sample(prior, 0, 1).len());
    ensure!(
        named == count,
        "there are {named} names for {count} parameters"
    );
    check_names(names)
}

/// Draws for the report to set the posterior against, unless the prior is improper.
pub(super) fn plotted_draws(
    names: &[String],
    prior: &impl SharedPrior,
    seed: u64,
) -> Option<Draws> {
    let values = sample(prior, seed, PLOTTED_DRAWS);
    let is_proper = values.iter().all(|value| value.is_finite());
    is_proper.then(|| Draws::new(names.to_vec(), 1, values))
}

impl Run {
    /// Identifies the run by its parameters. A prior of any type shows itself in its draws.
    pub(super) fn identify_parameters(self, names: &[String], prior: &impl SharedPrior) -> Self {
        // An improper prior draws NaN, whose bits differ between processors.
        let settle = |value: f64| if value.is_nan() { f64::INFINITY } else { value };
        let probe: Vec<_> = sample(prior, 0, 4).into_iter().map(settle).collect();
        self.fingerprint("parameter names", names.join("\n"))
            .fingerprint_numbers("prior", &probe)
    }
}

/// Draws row by row, on a stream that no sampler uses.
fn sample(prior: &impl SharedPrior, seed: u64, count: usize) -> Vec<f64> {
    let mut rng = Key::new(seed).child(u64::MAX).stream(0);
    flatten((0..count).map(|_| prior.sample(&mut rng)))
}

pub(super) fn flatten(rows: impl Iterator<Item: AsRef<[f64]>>) -> Vec<f64> {
    let mut values = Vec::new();
    rows.for_each(|row| values.extend_from_slice(row.as_ref()));
    values
}
