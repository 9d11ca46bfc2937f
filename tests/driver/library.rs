//! A Rust model, run through the harness library.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Barrier, Mutex};

use agnesi::Stream;
use agnesi::abc::{Batch, Classic, Model};
use agnesi::prior::Uniform;
use agnesi_harness::driver::{
    AbcOptions, Mcmc, Refine, Refused, Run, Simulate, Study, parallel_map,
};
use agnesi_harness::output::{Outcome, Sampler, Spread};
use anyhow::{bail, ensure};

pub fn study() -> Study<'static, Uniform<[f64; 2]>, [f64; 2]> {
    Study::new(
        ["a", "b"],
        Uniform::new([-10.0; 2], [10.0; 2]).unwrap(),
        [1.5, -0.5],
    )
}

pub fn noisy(theta: &[f64; 2], rng: &mut Stream) -> [f64; 2] {
    theta.map(|mean| rng.normal(mean, 0.5))
}

pub fn quiet_run() -> Run {
    Run::new("test").quiet().threads(3)
}

fn fit(simulate: impl Fn(&[f64; 2], &mut Stream) -> [f64; 2] + Clone + Send) -> Outcome {
    quiet_run()
        .abc(&study(), &AbcOptions::default(), simulate)
        .unwrap()
}

#[test]
fn the_draws_follow_the_exact_abc_posterior() {
    let options = AbcOptions {
        classic: Some(Classic::default()),
        tolerance: Some(1.0),
        ..AbcOptions::with_budget(1_000_000)
    };
    let outcome = quiet_run().abc(&study(), &options, noisy).unwrap();
    let Sampler::Abc(record) = &outcome.sampler else {
        panic!()
    };
    assert!(
        outcome.verdict.passed() && record.stop == "tolerance",
        "{outcome}"
    );
    // The noise, and a uniform law on the unit disc.
    let sd = (0.25_f64 + 0.25).sqrt();
    for (parameter, mean) in outcome.parameters.iter().zip(study().observed) {
        assert!(
            (parameter.mean - mean).abs() < 4.0 * sd / record.ess.sqrt(),
            "{outcome}"
        );
        assert!(
            (parameter.sd / sd - 1.0).abs() < 4.0 / (2.0 * record.ess).sqrt(),
            "{outcome}"
        );
    }
}

#[test]
fn the_budget_caps_the_calls_of_any_number_of_workers() {
    for threads in [1, 2, 32] {
        let calls = AtomicU64::new(0);
        let counted = |theta: &[f64; 2], rng: &mut Stream| {
            calls.fetch_add(1, Relaxed);
            noisy(theta, rng)
        };
        let options = AbcOptions {
            refine: Some(Refine::Off),
            ..AbcOptions::with_budget(5003)
        };
        quiet_run()
            .threads(threads)
            .abc(&study(), &options, counted)
            .unwrap();
        assert_eq!(calls.into_inner(), 5003);
    }
}

#[test]
fn the_verdict_names_failures_and_a_lack_of_noise() {
    let failing = fit(|theta, rng| {
        if theta[0].abs() > 3.0 {
            [f64::NAN; 2]
        } else {
            noisy(theta, rng)
        }
    });
    assert!(
        failing.verdict.warnings[0].contains("simulations failed"),
        "{failing}"
    );
    let rarely = fit(|theta, rng| {
        if theta[0] < -9.5 {
            [f64::NAN; 2]
        } else {
            noisy(theta, rng)
        }
    });
    assert!(
        rarely.verdict.passed() && rarely.verdict.notes[0].contains("failed"),
        "{rarely}"
    );
    let exact = fit(|theta, _| *theta);
    assert!(exact.verdict.warnings[0].contains("--tolerance"), "{exact}");
}

#[test]
fn refinement_is_used_when_asked_for_or_supported_and_the_result_says_so() {
    type Simulator = fn(&[f64; 2], &mut Stream) -> [f64; 2];
    let fit = |refine, simulate: Simulator| {
        let options = AbcOptions {
            refine,
            tolerance: Some(3.0),
            draws: 10,
            ..AbcOptions::default()
        };
        let outcome = quiet_run().abc(&study(), &options, simulate).unwrap();
        let Sampler::Abc(record) = &outcome.sampler else {
            panic!()
        };
        assert_eq!(outcome.draws.len(), 10);
        (
            record.estimator.clone(),
            outcome.verdict.passed(),
            outcome.parameters[0].sd,
        )
    };
    let (estimator, passed, sd) = fit(None, noisy);
    assert!(
        estimator == "refined" && passed && (0.45..0.575).contains(&sd),
        "{estimator} {sd}"
    );
    let (estimator, passed, sd) = fit(Some(Refine::Off), noisy);
    assert!(
        estimator == "particles" && passed && sd > 1.4,
        "{estimator} {sd}"
    );
    let exact: Simulator = |theta, _| *theta;
    assert_eq!(fit(None, exact).0, "particles");
    assert!(!fit(Some(Refine::On), exact).1);
}

#[test]
fn replicates_that_disagree_do_not_pass() {
    let shifted = |by: f64| Spread::of(fit(move |theta, rng| noisy(theta, rng).map(|x| x + by)));
    assert!(
        [0.0, 0.1]
            .map(shifted)
            .into_iter()
            .collect::<Spread>()
            .passed()
    );
    assert!(
        ![0.0, 3.0]
            .map(shifted)
            .into_iter()
            .collect::<Spread>()
            .passed()
    );
}

#[test]
fn another_prior_is_another_run() {
    let folder = tempfile::tempdir().unwrap();
    let (run, options) = (quiet_run().out(&folder), AbcOptions::with_budget(2000));
    let first = run.abc(&study(), &options, noisy).unwrap();
    let never = |_: &[f64; 2], _: &mut Stream| -> [f64; 2] { panic!("the run is over") };
    assert_eq!(run.abc(&study(), &options, never).unwrap(), first);
    let wider = Study {
        prior: Uniform::new([-10.0; 2], [10.0, 11.0]).unwrap(),
        ..study()
    };
    let error = run.abc(&wider, &options, never).unwrap_err();
    assert!(
        error.is::<Refused>() && error.to_string().contains("prior"),
        "{error}"
    );
}

#[test]
fn chains_under_another_prior_or_other_names_are_another_run() {
    let folder = tempfile::tempdir().unwrap();
    let run = quiet_run().out(&folder);
    let sample = |name: &str, high: f64| {
        let prior = Uniform::new([0.0], [high]).unwrap();
        let plan = Mcmc {
            draws: 100,
            ..Mcmc::new([name], &prior)
        };
        run.mcmc(&plan, || |&[x]: &[f64; 1]| -x)
    };
    assert_eq!(sample("a", 1.0).unwrap(), sample("a", 1.0).unwrap());
    for (name, high, cause) in [("a", 2.0, "prior"), ("b", 1.0, "names")] {
        let error = sample(name, high).unwrap_err();
        assert!(
            error.is::<Refused>() && error.to_string().contains(cause),
            "{error}"
        );
    }
}

/// Holds up the first proposal until 100 others are done, and then ends the run.
struct Stuck<'a>(&'a AtomicU64);

impl Simulate<[f64; 2], [f64; 2]> for Stuck<'_> {
    fn try_simulate(&mut self, batch: &mut Batch<[f64; 2], [f64; 2]>) -> anyhow::Result<()> {
        if batch.number(0) == 0 {
            while self.0.load(Relaxed) < 100 {
                std::thread::yield_now();
            }
            bail!("stuck");
        }
        self.0.fetch_add(batch.len() as u64, Relaxed);
        noisy.simulate(batch);
        Ok(())
    }
}

#[test]
fn simulations_that_wait_behind_a_slow_one_are_saved_too() {
    let folder = tempfile::tempdir().unwrap();
    let (run, options) = (quiet_run().out(&folder), AbcOptions::with_budget(2000));
    let calls = AtomicU64::new(0);
    let broken = run
        .start_abc(&study(), &options)
        .unwrap()
        .abc(&study(), &options, || Stuck(&calls));
    assert_eq!(broken.unwrap_err().to_string(), "stuck");
    let counted = |theta: &[f64; 2], rng: &mut Stream| {
        calls.fetch_add(1, Relaxed);
        noisy(theta, rng)
    };
    let resumed = run.abc(&study(), &options, counted).unwrap();
    assert_eq!(calls.into_inner(), 2000);
    assert!(resumed.draws == quiet_run().abc(&study(), &options, noisy).unwrap().draws);
}

#[test]
fn a_parallel_map_keeps_order_uses_every_thread_and_stops_at_an_error() {
    let all_there = Barrier::new(32);
    let squares = parallel_map(64, 32, |index| {
        all_there.wait();
        Ok(index * index)
    });
    assert!(
        squares
            .unwrap()
            .into_iter()
            .eq((0..64).map(|index| index * index))
    );

    let begun = Mutex::new(Vec::new());
    let failed = parallel_map(10, 1, |index| {
        begun.lock().unwrap().push(index);
        ensure!(index < 2, "task {index}");
        Ok(())
    });
    assert_eq!(failed.unwrap_err().to_string(), "task 2");
    assert_eq!(begun.into_inner().unwrap(), [0, 1, 2]);
}
