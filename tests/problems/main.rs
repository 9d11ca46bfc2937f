//! The built-in problems, the metrics that score them, and the experiments that use both.

mod closed_forms;
mod data;
mod exact_answers;
mod metrics;
mod references;
mod reproduce;
mod simulators;

use std::path::Path;

use agnesi_harness::input::Table;
use agnesi_harness::problems::{Kind, Problem};

/// A problem on the data that the documented figures were measured on.
fn stored(kind: Kind, dim: usize) -> Problem {
    let file = format!("tests/data/{}_d{dim}_observed.csv", kind.name());
    Problem::from_file(
        kind,
        Some(dim),
        &Path::new(env!("CARGO_MANIFEST_DIR")).join(file),
    )
    .unwrap()
}

fn from_text(kind: Kind, dim: Option<usize>, text: &str) -> anyhow::Result<Problem> {
    Problem::from_table(kind, dim, Table::parse(text)?)
}

/// Asserts that the mean of independent values is within four standard errors of `expected`.
#[track_caller]
fn assert_mean(values: impl Iterator<Item = f64>, expected: f64, what: &str) {
    let values: Vec<f64> = values.collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let error = (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>()).sqrt() / count;
    assert!(
        (mean - expected).abs() <= 4.0 * error,
        "{what}: {mean} ± {error}, not {expected}"
    );
}
