//! The closed forms against values computed with SciPy's quadrature, to every digit given.

use agnesi_harness::experiments::theory::Step::{Cauchy, Normal};
use agnesi_harness::experiments::theory::{self, Step, USUAL_LENGTH};

/// Asserts that `values` round to the numbers in `expected`.
#[track_caller]
fn assert_digits(values: &[f64], expected: &str) {
    assert_eq!(values.len(), expected.split(' ').count());
    for (value, expected) in values.iter().zip(expected.split(' ')) {
        let mantissa = expected.split('e').next().unwrap();
        let places = mantissa.split_once('.').unwrap().1.len();
        let rounded = if mantissa == expected {
            format!("{value:.places$}")
        } else {
            format!("{value:.places$e}")
        };
        assert_eq!(rounded, expected, "{value}");
    }
}

#[test]
fn overscale_and_acceptance_against_tolerance() {
    let at = |f: fn(f64, usize) -> f64| [3, 7, 12].map(|dim| f((dim as f64).sqrt(), dim));
    assert_digits(&at(theory::overscale), "3.2000 3.5556 3.7143");
    assert_digits(
        &at(|eta, dim| theory::overscale(10.0 * eta, dim)),
        "122.00 157.56 173.43",
    );
    assert_digits(
        &at(|eta, dim| theory::abc_acceptance(eta, 0.0, dim)),
        "0.6084 0.5711 0.5543",
    );
    // In one dimension it is Φ(η - r) - Φ(-η - r).
    assert_digits(&[theory::abc_acceptance(1.0, 2.0, 1)], "0.157305");
    // The second needs a hundred terms of the series.
    assert_digits(
        &[
            theory::abc_acceptance(2.5, 3.0, 7),
            theory::abc_acceptance(12.0, 12.0, 3),
        ],
        "0.053182 0.46675",
    );
}

#[test]
fn best_steps_and_crossovers() {
    for (step, expected) in [
        (Normal, "2.38120 1.32573 0.23381"),
        (Cauchy, "1.63962 0.71031 0.26422"),
    ] {
        let length = step.best_length();
        assert_digits(
            &[
                length,
                step.limiting_jump(length),
                step.limiting_acceptance(length),
            ],
            expected,
        );
    }
    let best_jump = |step: Step| step.limiting_jump(step.best_length());
    assert_digits(&[best_jump(Normal) / best_jump(Cauchy)], "1.8664");
    assert_digits(
        &[
            theory::crossover(Step::limiting_acceptance),
            theory::crossover(Step::limiting_jump),
        ],
        "1.4384 2.102",
    );
}

#[test]
fn acceptance_against_overscaling() {
    let lengths = [1.0, 2.0, 3.0, 5.0, 10.0].map(|stretch| stretch * USUAL_LENGTH);
    assert_digits(
        &lengths.map(|l| Normal.limiting_acceptance(l)),
        "0.2340 0.01731 3.570e-4 2.681e-9 1.183e-32",
    );
    assert_digits(
        &lengths.map(|l| Cauchy.limiting_acceptance(l)),
        "0.1643 0.03977 0.01039 7.803e-4 1.497e-6",
    );
    assert_digits(
        &[1.0, 2.0, 3.0, 5.0, 10.0].map(theory::cauchy_acceptance_bound),
        "0.07427 0.01065 6.319e-4 1.342e-7 3.567e-24",
    );
    assert_digits(
        &lengths.map(|l| Normal.acceptance(l, 100))[..4],
        "0.2369 0.01921 5.504e-4 3.977e-8",
    );
    assert_digits(
        &lengths.map(|l| Cauchy.acceptance(l, 100))[..4],
        "0.1659 0.04082 0.01092 8.774e-4",
    );
}

#[test]
fn contributors_to_a_weight() {
    assert_digits(
        &[3, 12, 20].map(|dim| Normal.contributing_share(2.0, dim)),
        "0.64952 0.17798 0.056314",
    );
    assert_digits(
        &[3, 12, 20].map(|dim| Cauchy.contributing_share(2.0, dim)),
        "0.44356 1.1217e-3 6.0381e-7",
    );
    // An inflation of 2 cannot tell 2 / inflation from its inverse.
    assert_digits(
        &Step::BOTH.map(|step| step.contributing_share(8.0, 3)),
        "0.94060 0.78224",
    );
}

#[test]
fn short_steps() {
    // A standard normal is within 1 with probability 0.6827, and a standard Cauchy half the time.
    assert_digits(
        &Step::BOTH.map(|step| step.shorter_than(2.0, 4.0, 1)),
        "0.68269 0.50000",
    );
    // In general the squared length follows the chi-square and the F law.
    assert_digits(
        &Step::BOTH.map(|step| step.shorter_than(3.0, 2.0, 7)),
        "0.27928 0.25243",
    );
}
