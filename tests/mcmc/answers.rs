//! Default runs of the built-in targets.

use agnesi::mcmc::{Batch, Method, Settings, Target};
use agnesi_harness::Heap;
use agnesi_harness::driver::{Mcmc, Run};
use agnesi_harness::output::{McmcRecord, Outcome, Sampler};
use agnesi_harness::targets::{Builtin, Kind, Portfolio};

/// The 99% point of a standard normal.
const Z_99: f64 = 2.326_348;

fn target(kind: Kind, dim: usize, nu: Option<f64>) -> Builtin {
    Builtin::new(kind, Some(dim), nu).unwrap()
}

fn run_with(
    target: &Builtin,
    draws: usize,
    settings: Settings<f64>,
    start: Option<f64>,
) -> Outcome {
    let support = target.support();
    let plan = Mcmc {
        draws,
        settings,
        start: vec![start; target.dim()],
        ..Mcmc::new(target.names(), &support)
    };
    Run::new("test").quiet().mcmc(&plan, || target).unwrap()
}

/// Four chains, whose verdict must pass.
#[track_caller]
fn run(target: &Builtin, draws: usize) -> Outcome {
    let outcome = run_with(target, draws, Settings::new(), None);
    assert!(outcome.verdict.passed(), "{outcome}");
    outcome
}

fn record(outcome: &Outcome) -> &McmcRecord {
    let Sampler::Mcmc(record) = &outcome.sampler else {
        panic!("an MCMC run")
    };
    record
}

fn ess_per_1000_evaluations(outcome: &Outcome) -> f64 {
    1000.0 * record(outcome).min_ess / record(outcome).evaluations as f64
}

/// Checks that `exact` of the draws pass `test`, within four standard errors for chains that take
/// `inefficiency` draws to make one independent draw.
#[track_caller]
fn assert_share(outcome: &Outcome, inefficiency: f64, exact: f64, test: impl Fn(&[f64]) -> bool) {
    let count = outcome.draws.len() as f64;
    let share = outcome.draws.rows().filter(|row| test(row)).count() as f64 / count;
    let error = (exact * (1.0 - exact) * inefficiency / count).sqrt();
    assert!(
        (share - exact).abs() < 4.0 * error,
        "{share} is not {exact} ± {error}"
    );
}

/// Dimension, degrees of freedom, and the 1%, 50% and 99% points of the whitened radius.
const RADII: [(usize, f64, [f64; 3]); 4] = [
    (10, 1.0, [0.99779, 4.51875, 246.0863]),
    (10, 3.0, [1.23539, 3.43994, 16.50113]),
    (50, 1.0, [2.64063, 10.40738, 561.36072]),
    (50, 3.0, [3.45060, 7.90802, 36.30029]),
];

#[track_caller]
fn assert_radii(target: &Builtin, outcome: &Outcome, radii: [f64; 3]) {
    let law = target.elliptical().unwrap();
    for (radius, share) in radii.into_iter().zip([0.01, 0.5, 0.99]) {
        assert_share(outcome, 2.0, share, |x| law.radius(x) < radius);
    }
}

#[test]
fn multivariate_t_laws_get_their_tails_at_450_effective_draws_per_1000_evaluations() {
    for kind in [Kind::StudentT, Kind::CorrelatedT] {
        for (dim, nu, radii) in RADII {
            let target = target(kind, dim, Some(nu));
            let outcome = run(&target, 10_000);
            assert_radii(&target, &outcome, radii);
            assert!(ess_per_1000_evaluations(&outcome) > 450.0, "{outcome}");
        }
    }
}

#[test]
fn a_product_of_fifty_t_laws_gets_200_effective_draws_per_1000_evaluations() {
    let outcome = run(&target(Kind::ProductT, 50, Some(3.0)), 10_000);
    assert!(ess_per_1000_evaluations(&outcome) > 200.0, "{outcome}");
    for index in [0, 25, 49] {
        assert_share(&outcome, 3.0, 0.99, |x| x[index] < 4.540703);
    }
}

#[test]
fn a_correlated_normal_in_fifty_dimensions_is_found_from_1e6_away() {
    let target = target(Kind::CorrelatedT, 50, Some(f64::INFINITY));
    let outcome = run_with(&target, 5000, Settings::new(), Some(1e6 / 50f64.sqrt()));
    assert!(outcome.verdict.passed(), "{outcome}");
    assert_radii(&target, &outcome, [5.45038, 7.02388, 8.72662]);
}

#[test]
fn the_funnel_gets_both_of_its_one_percent_ends() {
    let outcome = run(&target(Kind::Funnel, 10, None), 100_000);
    assert_share(&outcome, 2.0, 0.01, |x| x[0] < -3.0 * Z_99);
    assert_share(&outcome, 2.0, 0.01, |x| x[0] > 3.0 * Z_99);
    assert!(record(&outcome).mixing[0].ess_tail > 40_000.0);
}

#[test]
fn eight_schools_matches_quadrature_in_both_forms() {
    for (kind, inefficiency) in [(Kind::EightSchools, 6.0), (Kind::EightSchoolsCentred, 3.0)] {
        let outcome = run(&target(kind, 10, None), 50_000);
        for (tau, share) in [(0.04923, 0.01), (2.74873, 0.5), (14.7657, 0.99)] {
            assert_share(&outcome, inefficiency, share, |x| x[1] < tau);
        }
        for (parameter, mean) in outcome.parameters.iter().zip([4.39682, 3.59771]) {
            let error = parameter.sd * (inefficiency / outcome.draws.len() as f64).sqrt();
            assert!((parameter.mean - mean).abs() < 4.0 * error, "{outcome}");
        }
    }
}

#[test]
fn value_at_risk_matches_its_closed_form() {
    let outcome = run(&target(Kind::ValueAtRisk, 10, None), 25_000);
    let exact = Portfolio::exact_value_at_risk();
    // The scales sum to 0.155, and their squares to 0.002485.
    assert!(
        (exact - 3.364930 * (0.3 * 0.155 * 0.155 + 0.7 * 0.002485f64).sqrt() / 10.0).abs() < 1e-12
    );
    assert_share(&outcome, 2.0, 0.01, |returns| {
        Portfolio::loss(returns) > exact
    });
}

#[test]
fn the_banana_and_the_skewed_product_get_their_tails() {
    let banana = run(&target(Kind::Banana, 10, None), 25_000);
    assert_share(&banana, 2.5, 0.01, |x| x[8] > Z_99);
    assert_share(&banana, 2.5, 0.01, |x| x[9] - x[8] * x[8] < -0.5 * Z_99);
    let skewed = run(&target(Kind::Skewed, 10, None), 25_000);
    for edge in [0.15f64, 6.6] {
        assert_share(&skewed, 2.5, 1.0 - (1.0 + edge) * (-edge).exp(), |x| {
            x[3].exp() < edge
        });
    }
}

#[test]
fn two_modes_are_weighed_with_tempering_and_flagged_without() {
    let target = target(Kind::TwoModes, 5, None);
    let tempered = run_with(&target, 5000, Settings::new().temperatures(8), None);
    assert!(tempered.verdict.passed(), "{tempered}");
    assert_share(&tempered, 15.0, 0.3, |x| x[0] < 0.0);
    let plain = run_with(&target, 1000, Settings::new(), None);
    assert!(
        plain.verdict.warnings[0].contains("--temperatures"),
        "{plain}"
    );
}

#[test]
fn the_plain_sampler_is_flagged_where_it_misses_the_tails() {
    let settings = Settings::new().method(Method::Smtm).tries(5);
    assert!(
        !run_with(&target(Kind::StudentT, 50, None), 2000, settings, None)
            .verdict
            .passed()
    );
}

#[test]
fn a_density_with_no_finite_integral_is_flagged() {
    let support = target(Kind::Gaussian, 2, None).support();
    let plan = Mcmc {
        draws: 2000,
        ..Mcmc::new(["a", "b"], &support)
    };
    let outcome = Run::new("flat")
        .quiet()
        .mcmc(&plan, || |x: &Heap| -0.5 * x[0] * x[0])
        .unwrap();
    assert!(
        outcome.verdict.warnings[0].starts_with("b ran off"),
        "{outcome}"
    );
}

#[test]
fn the_regression_has_the_density_of_its_definition() {
    use statrs::distribution::{Continuous, Exp, InverseGamma, Normal, StudentsT};

    let data = agnesi_harness::targets::Regression::generated();
    let defined = |x: &[f64]| {
        let noise = StudentsT::new(0.0, (0.5 * x[1]).exp(), x[0].exp()).unwrap();
        let residuals = data
            .rows
            .iter()
            .map(|(predictors, y)| y - agnesi::linalg::dot(predictors, &x[2..]));
        residuals
            .map(|residual| noise.ln_pdf(residual))
            .sum::<f64>()
            + x[2..]
                .iter()
                .map(|&beta| Normal::new(0.0, 10.0).unwrap().ln_pdf(beta))
                .sum::<f64>()
            + (Exp::new(0.1).unwrap().ln_pdf(x[0].exp()) + x[0])
            + (InverseGamma::new(1.0, 1.0).unwrap().ln_pdf(x[1].exp()) + x[1])
    };
    let target = target(Kind::RobustRegression, 10, None);
    let [a, b] = [
        [0.3; 10],
        [1.0, -0.5, 1.0, 2.0, -1.0, 0.0, 0.0, 3.0, -2.0, 1.0],
    ];
    let difference = target.ln_density_at(&a) - target.ln_density_at(&b);
    assert!((difference - (defined(&a) - defined(&b))).abs() < 1e-9);
}

#[test]
fn every_target_gives_the_same_bits_in_lanes_as_one_by_one() {
    for &kind in Kind::ALL {
        let target = target(kind, 10, None);
        let mut rows = [[0.0; 16]; 10];
        rows.as_flattened_mut()
            .iter_mut()
            .enumerate()
            .for_each(|(index, x)| *x = 1.1 + (index as f64).sin());
        let (mut answers, mut scratch) = ([0.0; 16], Heap(vec![0.0; 10]));
        let mut batch = Batch::new(&rows, 16, &mut answers, &mut scratch);
        (&target).evaluate(&mut batch);
        for column in 0..16 {
            assert_eq!(
                target.ln_density_at(batch.point(column)),
                batch.ln_densities()[column],
                "{kind:?}"
            );
        }
    }
}

#[test]
fn workers_that_share_a_slow_batch_do_not_change_the_draws() {
    let target = target(Kind::Gaussian, 3, None);
    let support = target.support();
    let settings = Settings::new().method(Method::Smtm).tries(7).tuning(0);
    let plan = Mcmc {
        chains: 1,
        draws: 40,
        settings,
        ..Mcmc::new(target.names(), &support)
    };
    let sample = |threads| {
        let callers = std::sync::Mutex::new(std::collections::HashSet::new());
        let slow = |x: &Heap| {
            std::thread::sleep(std::time::Duration::from_micros(250));
            callers.lock().unwrap().insert(std::thread::current().id());
            target.ln_density_at(x)
        };
        let outcome = Run::new("slow")
            .quiet()
            .threads(threads)
            .mcmc(&plan, || slow)
            .unwrap();
        (outcome.draws, callers.into_inner().unwrap().len())
    };
    let ((alone, one), (shared, several)) = (sample(1), sample(3));
    assert_eq!(alone, shared);
    assert!(one == 1 && several > 1);
}
