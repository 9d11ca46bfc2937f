//! Checkpoints that an earlier version wrote, which every later one must be able to go on from.

use std::fs;
use std::path::Path;

use agnesi_harness::problems::{Kind, Problem};
use serde_json::Value;

use crate::support::Scratch;

/// The 95% quantile of a standard normal.
const Z: f64 = 1.644_854;
/// Its standard error, over that of the mean.
const QUANTILE_ERROR: f64 = 2.113;

/// Goes on from a stored checkpoint that has come as far as `progress`, and returns the summary.
fn go_on(name: &str, progress: &str, command: &str) -> Value {
    let scratch = Scratch::new();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/driver/checkpoints");
    fs::create_dir(scratch.path("run")).unwrap();
    fs::copy(stored.join(name), scratch.path("run/checkpoint")).unwrap();
    let ran = scratch.run(&format!("{command} --out run"));
    let ran = ran.ends(0, "The diagnostics pass");
    let resumed = format!("going on from the checkpoint, at {progress}");
    assert!(ran.stderr.contains(&resumed), "{ran:?}");
    scratch.summary("run")
}

/// Checks the centre, spread and tails of each parameter to four standard errors.
#[track_caller]
fn assert_normal(summary: &Value, means: &[f64], sd: f64, ess: &Value) {
    let error = sd / ess.as_f64().unwrap().sqrt();
    for (index, mean) in means.iter().enumerate() {
        for (figure, exact, error) in [
            ("mean", *mean, error),
            ("sd", sd, error / 2_f64.sqrt()),
            ("q05", mean - Z * sd, QUANTILE_ERROR * error),
            ("q95", mean + Z * sd, QUANTILE_ERROR * error),
        ] {
            let found = summary["parameters"][index][figure].as_f64().unwrap();
            assert!(
                (found - exact).abs() < 4.0 * error,
                "{figure} is {found}, not {exact}"
            );
        }
    }
}

/// The budget makes the tolerance negligible beside the sd of a mean of 50 observations.
fn go_on_with_abc(name: &str, options: &str) {
    let command = format!("abc gaussian --dim 2 --particles 300 {options} --budget 1e6");
    let summary = go_on(name, "1,000 simulations", &command);
    let problem = Problem::generated(Kind::Gaussian, Some(2)).unwrap();
    assert_normal(
        &summary,
        problem.observed(),
        0.02_f64.sqrt(),
        &summary["ess"],
    );
}

#[test]
fn classic_abc_goes_on_to_the_exact_posterior() {
    go_on_with_abc("classic", "--method classic");
}

#[test]
fn abc_with_its_table_and_learnt_distance_goes_on_to_the_exact_posterior() {
    go_on_with_abc("auto", "--distance learnt");
}

#[test]
fn mcmc_goes_on_to_the_exact_target() {
    let command = "mcmc gaussian --dim 2 --chains 2 --draws 1000";
    let summary = go_on("mcmc", "400 draws", command);
    assert_normal(&summary, &[0.0; 2], 1.0, &summary["min_ess"]);
}
