//! Bad set-ups, bad densities, and the promise of the same bits.

use agnesi::mcmc::{self, Chain, Method, Settings, Steps, Target, Task};
use agnesi::prior::{Independent, Marginal, Prior, Uniform};
use agnesi::simd::{self, InstructionSet};
use agnesi::{Error, Point, Stream};
use proptest::prelude::*;

use crate::support::{config, funnel, memory, normal, sample, take};

#[test]
fn each_bad_setting_is_refused_by_name() {
    let base = Settings::new();
    for (settings, name) in [
        (base.tries(0), "tries"),
        (base.tries(5000), "tries"),
        (base.temperatures(0), "temperatures"),
        (base.temperatures(65), "temperatures"),
        (base.step(0.0), "step"),
        (base.step(f64::NAN), "step"),
        (base.method(Method::Smtm).radius(-1.0), "radius"),
        (base.radius(1.0), "smtm"),
        (base.steps(Steps::Cauchy), "Cauchy"),
        (base.method(Method::Mtm).temperatures(4), "tempering"),
        (base.method(Method::Rwm).tries(2), "more than one try"),
    ] {
        let error = Chain::new([0.0; 2], settings, &mut memory()).err().unwrap();
        assert!(error.to_string().contains(name), "{error}");
    }
    let needed = mcmc::memory_len(2, 1);
    assert!(Chain::new([0.0; 2], base, &mut memory()[..needed]).is_ok());
    let error = Chain::new([0.0; 2], base, &mut memory()[..needed - 1]).err();
    assert_eq!(
        error,
        Some(Error::Memory {
            given: needed - 1,
            needed
        })
    );
    assert!(Chain::new([0.0; 0], base, &mut memory()).is_err());
}

#[test]
fn a_start_outside_the_domain_or_without_density_is_refused() {
    let prior = Uniform::new([0.0], [1.0]).unwrap();
    for start in [0.0, 1.0, 2.0, f64::NAN, f64::INFINITY] {
        assert!(Chain::within(&prior, [start], Settings::new(), &mut memory()).is_err());
    }
    for ln_density in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let mut memory = memory();
        let mut chain = Chain::new([0.0], Settings::new(), &mut memory).unwrap();
        let error = chain.draw(&mut |_: &[f64; 1]| ln_density).unwrap_err();
        assert_eq!(
            error.to_string(),
            "the density at the start must be positive and finite"
        );
    }
}

#[test]
fn when_no_try_has_any_density_the_step_is_a_plain_rejection() {
    for nothing in [f64::NAN, f64::NEG_INFINITY] {
        let mut memory = memory();
        let settings = Settings::new().method(Method::Smtm).tries(5).tuning(0);
        let mut chain = Chain::new([1.0, 2.0], settings, &mut memory).unwrap();
        let draws = take(
            &mut chain,
            10,
            |x: &[f64; 2]| if *x == [1.0, 2.0] { 0.0 } else { nothing },
        );
        assert_eq!(draws, [[1.0, 2.0]; 10]);
        let report = chain.report();
        // There is no way back to try.
        assert_eq!(
            (
                report.local.offered,
                report.local.accepted,
                report.evaluations
            ),
            (10, 0, 50)
        );
    }
}

#[test]
fn a_batch_is_asked_for_until_it_is_told_and_told_only_once() {
    let mut memory = memory();
    let mut chain = Chain::new([0.5; 2], Settings::new(), &mut memory).unwrap();
    let answer = |chain: &mut Chain<'_, [f64; 2]>| {
        let Task::Evaluate(mut batch) = chain.ask() else {
            panic!("warm-up gives no draws")
        };
        (|x: &[f64; 2]| normal(x)).evaluate(&mut batch);
        batch.ln_densities().to_vec()
    };
    for _ in 0..3 {
        assert_eq!(answer(&mut chain), answer(&mut chain));
        assert_eq!(chain.move_to(&[0.0; 2], 0.0), Err(Error::OutOfOrder));
        assert_eq!(
            (chain.tell(), chain.tell()),
            (Ok(()), Err(Error::OutOfOrder))
        );
    }
}

/// A run that goes through every stage of warm-up.
fn funnel_run<P: Point<Real = f64>>(start: P) -> Vec<f64> {
    let mut memory = memory();
    let mut chain = Chain::new(start, Settings::new().seed(3).tries(2), &mut memory).unwrap();
    let mut target = |x: &P| funnel(2, x.as_ref());
    (0..200)
        .flat_map(|_| chain.draw(&mut target).unwrap().point.as_ref().to_vec())
        .collect()
}

#[test]
fn instruction_sets_and_kinds_of_point_do_not_change_the_bits() {
    let expected = funnel_run([1.0; 4]);
    assert_eq!(
        funnel_run(heapless::Vec::<f64, 9>::from_slice(&[1.0; 4]).unwrap()),
        expected
    );
    for set in InstructionSet::ALL {
        simd::limit(set);
        assert_eq!(funnel_run([1.0; 4]), expected);
    }
}

#[test]
fn seeds_and_chain_numbers_give_different_draws() {
    let first = |seed, chain| {
        sample(
            [0.0],
            Settings::new().seed(seed).chain(chain),
            20,
            |x: &[f64; 1]| normal(x),
        )
    };
    assert!(first(0, 0) != first(0, 1) && first(0, 0) != first(1, 0) && first(0, 1) != first(1, 0));
}

#[cfg(feature = "checkpoint")]
#[test]
fn a_chain_goes_on_from_a_checkpoint_between_any_two_calls() {
    use agnesi::checkpoint::{self, Checkpoint};

    let mut target = |x: &[f64; 3]| if x[1] > 1.0 { f64::NAN } else { funnel(2, x) };
    for settings in [
        Settings::new().tries(17),
        Settings::new().temperatures(3),
        Settings::new().method(Method::Mtm).tries(2),
    ] {
        let expected = sample([0.5; 3], settings, 100, target);
        let (mut saved, mut draws, mut is_answered) = (Vec::new(), Vec::new(), false);
        let mut stream = Stream::new(1);
        while draws.len() < expected.len() {
            let mut memory = memory();
            let mut chain = Chain::new([0.5; 3], settings, &mut memory).unwrap();
            if !saved.is_empty() {
                Checkpoint::open(&saved)
                    .unwrap()
                    .restore(&mut chain)
                    .unwrap();
            }
            for _ in 0..=stream.index(12) {
                if std::mem::take(&mut is_answered) {
                    chain.tell().unwrap();
                    continue;
                }
                match chain.ask() {
                    Task::Draw(draw) => draws.push(*draw.point),
                    Task::Evaluate(mut batch) => {
                        target.evaluate(&mut batch);
                        is_answered = true;
                    }
                }
            }
            saved.clear();
            checkpoint::write(&[], &chain, |bytes| {
                saved.extend(bytes);
                Ok(())
            })
            .unwrap();
        }
        assert_eq!(draws[..expected.len()], expected);
        let mut memory = memory();
        let mut other = Chain::new([0.5; 3], settings.seed(9), &mut memory).unwrap();
        assert!(
            Checkpoint::open(&saved)
                .unwrap()
                .restore(&mut other)
                .is_err()
        );
    }
}

proptest! {
    #![proptest_config(config(24))]

    /// Noise, cliffs, holes and densities with no finite integral.
    #[test]
    fn whatever_the_density_warm_up_ends_and_points_stay_in_their_domains(
        seed: u64,
        kind in 0..6,
        method in prop::sample::select(vec![Method::Auto, Method::Auto, Method::Smtm, Method::Mtm]),
    ) {
        let marginals = [Marginal::flat(), Marginal::exponential(1.0).unwrap(), Marginal::uniform(-1.0, 1.0).unwrap()];
        let prior = Independent::new(marginals);
        let (start, mut stream, mut memory) = ([0.5f32; 3], Stream::new(seed), memory());
        let mut chain = Chain::within(&prior, start, Settings::new().seed(seed).method(method), &mut memory).unwrap();
        let is_inside = |x: &[f32; 3]| (0..3).all(|i| prior.domain(i).low < x[i] && x[i] < prior.domain(i).high);
        let draws = take(&mut chain, 200, |x: &[f32; 3]| {
            assert!(is_inside(x), "{x:?}");
            match kind {
                _ if *x == start => 0.0,
                0 => f32::from_bits(stream.word() as u32),
                1 => f32::NAN,
                2 => 0.0,
                3 => x[0],
                4 => -1e30 * x[0].abs(),
                _ => normal(x) + stream.normal(0.0, 10.0),
            }
        });
        prop_assert!(draws.iter().all(|x| is_inside(&x.map(|x| x as f32))));
    }
}
