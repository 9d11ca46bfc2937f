//! Every run ends: with an error, or with a named stop and its last good population.

use std::cell::Cell;

use agnesi::abc::{self, Abc, Classic, Distance, Kernel, Settings, Stop, Tally, Task};
use agnesi::prior::{Independent, Marginal, Prior};
use agnesi::{Error, Stream};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{NOISE_VARIANCE, assert_mean, both_methods, classic, cube, fit, gaussian, set_up};

#[test]
fn an_unreachable_tolerance_spends_the_budget_and_keeps_the_last_population() {
    let calls = Cell::new(0);
    let counted = |theta: &[f64; 3], rng: &mut Stream| {
        calls.set(calls.get() + 1);
        gaussian(theta, rng)
    };
    let options = Classic {
        tolerances: &[5.0, 1e-9],
        ..Classic::default()
    };
    let (stop, abc) = fit(
        cube(10.0),
        [0.0; 3],
        Settings::classic(500, options).budget(20_000),
        counted,
    );
    assert_eq!(
        (stop, calls.get(), abc.generation().unwrap().tolerance),
        (Stop::Budget, 20_000, 5.0)
    );
    assert_mean(&abc, NOISE_VARIANCE + 5.0, |theta| theta[0] * theta[0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_run_keeps_its_budget_and_a_sound_population(
        particles in 3..120usize,
        extra in 0..3000u64,
        method in 0..2usize,
        noise in prop::sample::select(vec![0.0f32, 1e-6, 1.0, 1e30]),
        seed: u64,
    ) {
        let (budget, calls) = (particles as u64 + extra, Cell::new(0));
        let simulate = |theta: &[f32; 2], rng: &mut Stream| {
            calls.set(calls.get() + 1);
            theta.map(|t| rng.normal(t, noise))
        };
        let (_, abc) = fit(cube(10.0), [1.0; 2], both_methods(particles)[method].budget(budget).seed(seed), simulate);
        prop_assert!(calls.get() <= budget && calls.get() == abc.totals().simulations);
        prop_assert!((abc.particles().map(|p| p.weight).sum::<f32>() - 1.0).abs() < 1e-4);
        let tolerance = abc.generation().unwrap().tolerance;
        prop_assert!(abc.particles().all(|p| p.distance <= tolerance && abc.prior().ln_density(&p.theta) == 0.0));
    }
}

#[test]
fn proposals_that_all_leave_the_prior_end_the_run() {
    let settings = Settings::classic(
        150,
        Classic {
            kernel: Kernel::Normal,
            ..Classic::default()
        },
    );
    let (stop, abc) = fit(cube(10.0), [0.0; 100], settings, gaussian::<f32, 100>);
    assert_eq!((stop, abc.particles().len()), (Stop::Proposals, 150));
    let (stop, _) = fit(
        cube(10.0),
        [0.0; 100],
        Settings::new(150),
        gaussian::<f32, 100>,
    );
    assert!(matches!(stop, Stop::Proposals | Stop::Collapsed), "{stop}");
}

#[test]
fn a_low_acceptance_rate_ends_the_run() {
    let settings = classic(200).budget(u64::MAX).min_acceptance(0.02);
    let (stop, abc) = fit(cube(10.0), [0.0; 3], settings, gaussian::<f64, 3>);
    assert_eq!(stop, Stop::Acceptance);
    assert!(abc.generation().unwrap().acceptance() >= 0.02);
}

/// Draws uniformly, but claims nearly all its mass for the largest values.
struct Steep;

impl Prior for Steep {
    type Point = [f64; 1];

    fn sample(&self, rng: &mut Stream) -> [f64; 1] {
        [rng.unit()]
    }

    fn ln_density(&self, &[theta]: &[f64; 1]) -> f64 {
        1e9 * theta
    }
}

#[test]
fn all_the_weight_on_one_particle_keeps_the_last_good_population() {
    let (stop, abc) = fit(Steep, [0.5], classic(100), gaussian);
    assert_eq!(
        (stop, abc.generation().unwrap().index),
        (Stop::Collapsed, 0)
    );
    assert!(
        abc.particles()
            .all(|particle| (particle.weight - 0.01).abs() < 1e-12)
    );
}

#[test]
fn summaries_that_never_vary_stall() {
    for settings in both_methods(100) {
        let (stop, abc) = fit(
            cube(1.0),
            [0.0],
            settings,
            |_: &[f64; 2], _: &mut Stream| [1.0],
        );
        assert_eq!((stop, abc.conflict()), (Stop::Stalled, Some(0)));
    }
}

#[test]
fn failed_simulations_are_rejected_and_counted_in_every_stage() {
    for settings in both_methods(1000) {
        let failures = Cell::new(0);
        let simulate = |theta: &[f64; 2], rng: &mut Stream| {
            if theta[0].abs() <= 3.0 {
                return gaussian(theta, rng);
            }
            failures.set(failures.get() + 1);
            [
                0.0,
                if theta[0] > 0.0 {
                    f64::NAN
                } else {
                    f64::INFINITY
                },
            ]
        };
        let (_, abc) = fit(cube(10.0), [3.0, 0.0], settings, simulate);
        assert_eq!(abc.totals().failed, failures.get());
        assert!(abc.generation().unwrap().failed > 0);
        assert!(abc.particles().all(|particle| particle.theta[0] <= 3.0));
    }
}

#[test]
fn a_simulator_that_always_fails_is_an_early_error() {
    for settings in both_methods(200) {
        let mut abc = set_up(cube(1.0), [0.0], settings.budget(1_000_000));
        let error = abc
            .run(|_: &[f64; 1], _: &mut Stream| [f64::NAN])
            .unwrap_err();
        assert_eq!(
            error,
            Error::NoPopulation {
                simulations: 1000,
                finite: 0
            }
        );
        assert!(
            error
                .to_string()
                .starts_with("no simulation gave a finite result")
        );
    }
}

#[test]
fn data_that_the_prior_cannot_produce_are_a_conflict() {
    for settings in both_methods(500) {
        for (observed, conflict) in [([0.0, 100.0], Some(1)), ([0.0, 9.9], None)] {
            assert_eq!(
                fit(cube(10.0), observed, settings, gaussian::<f64, 2>)
                    .1
                    .conflict(),
                conflict
            );
        }
    }
}

#[test]
fn a_simulator_without_noise_is_recognised() {
    for settings in both_methods(200) {
        assert!(
            fit(
                cube(10.0),
                [1.0; 2],
                settings,
                |theta: &[f64; 2], _: &mut Stream| *theta
            )
            .1
            .is_noise_free()
        );
        assert!(
            !fit(cube(10.0), [1.0; 2], settings, gaussian::<f64, 2>)
                .1
                .is_noise_free()
        );
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let with = |options| Settings::classic(100, options);
    let valid = Classic::default();
    for (settings, message) in [
        (
            classic(3),
            "too few particles: 3 given, but at least 4 needed",
        ),
        (Settings::new(usize::MAX), "too many particles"),
        (
            classic(100).budget(99),
            "too few simulations in the budget: 99 given, but at least 100",
        ),
        (classic(100).tolerance(-1.0), "the tolerance must be"),
        (classic(100).tolerance(f64::NAN), "the tolerance must be"),
        (
            classic(100).tolerance(1.0).distance(Distance::Learnt),
            "the distance must be",
        ),
        (
            classic(100).min_acceptance(1.0),
            "the minimum acceptance rate must be",
        ),
        (
            with(Classic {
                quantile: 1.0,
                ..valid
            }),
            "the quantile must be",
        ),
        (
            with(Classic {
                inflation: 0.0,
                ..valid
            }),
            "the inflation must be",
        ),
        (
            with(Classic {
                kernel: Kernel::StudentT(0.0),
                ..valid
            }),
            "the kernel's degrees of freedom must be",
        ),
        (
            with(Classic {
                tolerances: &[1.0, 2.0],
                ..valid
            }),
            "the tolerances must be decreasing",
        ),
        (classic(101), "the memory holds"),
    ] {
        let mut memory = [0.0; abc::memory_len(100, 3, 3)];
        let error = Abc::new(cube::<f64, 3>(1.0), [0.0; 3], settings, &mut memory)
            .err()
            .unwrap();
        assert!(error.to_string().starts_with(message), "{error}");
    }
}

#[test]
fn a_model_that_cannot_be_fitted_is_refused() {
    let refusal = |marginal, observed| {
        let mut memory = [0.0; abc::memory_len(100, 1, 1)];
        Abc::new(
            Independent::new([marginal]),
            [observed],
            classic(100),
            &mut memory,
        )
        .err()
        .unwrap()
        .to_string()
    };
    assert!(refusal(Marginal::flat(), 0.0).contains("not flat"));
    assert!(refusal(Marginal::fixed(1.0).unwrap(), 0.0).contains("not fixed"));
    assert!(
        refusal(Marginal::normal(0.0, 1.0).unwrap(), f64::NAN)
            .contains("observed summaries must be finite")
    );
}

#[test]
fn results_told_out_of_order_are_refused() {
    let mut abc = set_up(cube::<f64, 1>(1.0), [0.0], classic(100));
    let Ok(Task::Simulate { ledger, .. }) = abc.next_task() else {
        panic!("a run begins by simulating")
    };
    for (first, proposals) in [(1, 1), (0, 101)] {
        let tally = Tally {
            first,
            proposals,
            ..Tally::default()
        };
        assert_eq!(ledger.tell(tally, [[0.0; 3]; 0]), Err(Error::OutOfOrder));
    }
    assert_eq!(ledger.pending(), 0..100);
}
