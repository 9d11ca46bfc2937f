//! The options, exit codes and messages of `agnesi mcmc`.

use std::process::Command;

/// Checks the exit code, and that the output has `phrase` in it.
#[track_caller]
fn assert_ends(arguments: &str, code: i32, phrase: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agnesi"));
    let output = command
        .args(["mcmc", "--quiet"])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(
        output.status.code() == Some(code) && text.contains(phrase),
        "{arguments}: {}\n{text}",
        output.status
    );
}

#[test]
fn every_method_samples_a_normal() {
    for method in [
        "auto",
        "auto --tries 3",
        "smtm",
        "smtm --balance global",
        "mtm --tries 2",
        "rwm",
        "rwm --steps cauchy",
    ] {
        assert_ends(
            &format!("gaussian --dim 2 --start -1,2 --method {method}"),
            0,
            "diagnostics pass",
        );
    }
}

#[test]
fn a_short_run_is_not_to_be_trusted() {
    assert_ends("gaussian --draws 50", 3, "Ask for more --draws");
}

#[test]
fn value_at_risk_prints_its_estimate() {
    assert_ends("value-at-risk --draws 1000", 0, "0.03183 in closed form");
}

#[test]
fn a_start_without_density_is_named() {
    assert_ends(
        "skewed --dim 2 --start 1,800",
        2,
        "-inf at x[1] = 1.0, x[2] = 800.0",
    );
}

#[test]
fn bad_options_are_refused_with_their_cause() {
    for (arguments, phrase) in [
        ("gausian", "gaussian, student-t"),
        ("gaussian --dim 1e6", "the limit is 200"),
        ("gaussian --draws 4e9", "memory"),
        ("gaussian --draws 3", "at least 4"),
        ("gaussian --nu 3", "no degrees of freedom"),
        ("student-t --nu -1", "must be positive"),
        ("student-t --nu nan", "must be positive"),
        ("banana --dim 3", "even"),
        ("funnel --dim 1", "at least 2"),
        ("eight-schools --dim 3", "always has 10"),
        ("eight-schools --start -1", "tau cannot start at -1"),
        ("gaussian --start nan", "cannot start at NaN"),
        ("gaussian --start 1,2", "2 values, but there are 10"),
        ("gaussian --method rwm --tries 2", "more than one try"),
        ("gaussian --method mtm --temperatures 4", "auto or smtm"),
        ("gaussian --steps cauchy", "mtm or rwm"),
    ] {
        assert_ends(arguments, 2, phrase);
    }
}
