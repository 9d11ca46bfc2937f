//! What the theory of the stereographic sampler says, and what the default does about it.

use agnesi::mcmc::{Balance, Chain, Method, Settings};
use agnesi::{Real, Stream};

use crate::support::{in_both_precisions, memory, normal, radius, student_t, take};

fn every_step_is_accepted_when_the_degrees_of_freedom_equal_the_dimension<T: Real>() {
    for (tries, balance) in [
        (1, Balance::Local),
        (4, Balance::Local),
        (4, Balance::Global),
        (20, Balance::Global),
    ] {
        for (step, start) in [(0.01, 0.0), (0.3, 1.0), (5.0, 1e6)] {
            let settings = Settings::new()
                .method(Method::Smtm)
                .tries(tries)
                .balance(balance)
                .step(T::of(step));
            let mut memory = memory();
            let mut chain =
                Chain::new([T::of(start); 10], settings.tuning(0), &mut memory).unwrap();
            for _ in 0..100 {
                let draw = chain.draw(&mut |x: &[T; 10]| student_t(10.0, x)).unwrap();
                // The log density reaches 280 at the distant start.
                assert!(draw.acceptance() > T::ONE - T::of(1000.0) * T::EPSILON);
            }
        }
    }
}

in_both_precisions!(every_step_is_accepted_when_the_degrees_of_freedom_equal_the_dimension);

#[test]
fn a_step_makes_two_calls_for_each_try_less_one() {
    for tries in [1, 2, 16, 17, 40] {
        let mut memory = memory();
        let settings = Settings::new().method(Method::Smtm).tries(tries).tuning(0);
        let mut chain = Chain::new([0.5; 4], settings, &mut memory).unwrap();
        let mut calls = 0;
        take(&mut chain, 50, |x: &[f64; 4]| {
            calls += 1;
            normal(x)
        });
        let report = chain.report();
        assert_eq!(
            (report.warm_up_evaluations, report.evaluations),
            (1, 50 * (2 * u64::from(tries) - 1))
        );
        assert_eq!(calls, 1 + report.evaluations);
    }
}

fn at_distance(distance: f64) -> [f64; 10] {
    [distance / 10f64.sqrt(); 10]
}

#[test]
fn the_pole_traps_the_plain_sampler_when_the_tails_are_heavier() {
    let mut target = |x: &[f64; 10]| student_t(9.0, x);
    for (distance, acceptance) in [(1e3, 1e-2), (1e6, 1e-5)] {
        let (start, mut memory) = (at_distance(distance), memory());
        let settings = Settings::new().method(Method::Smtm).step(0.3).tuning(0);
        let mut chain = Chain::new(start, settings, &mut memory).unwrap();
        let mut sum = 0.0;
        for _ in 0..1000 {
            sum += chain.draw(&mut target).unwrap().acceptance();
            chain.move_to(&start, target(&start)).unwrap();
        }
        assert!((0.5..2.0).contains(&(sum / 1000.0 / acceptance)), "{sum}");
    }
}

#[test]
fn the_default_returns_from_1e150_within_four_steps() {
    for (nu, radius_99) in [(1.0, 246.0863), (3.0, 16.50113)] {
        let (target, mut memory) = (|x: &[f64; 10]| student_t(nu, x), memory());
        let mut chain = Chain::new([1.0; 10], Settings::new(), &mut memory).unwrap();
        let mut stream = Stream::new(1);
        for _ in 0..101 {
            take(&mut chain, 1 + stream.index(20), target);
            let far = at_distance(1e150);
            chain.move_to(&far, target(&far)).unwrap();
            assert!(
                take(&mut chain, 4, target)
                    .iter()
                    .any(|x| radius(x) < radius_99)
            );
        }
    }
}
