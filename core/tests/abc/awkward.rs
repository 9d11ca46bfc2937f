//! Parameters and summaries that are not plain real numbers of size 1.

use agnesi::Stream;
use agnesi::abc::Stop;
use agnesi::prior::{Independent, Marginal, Prior, Uniform};
use statrs::distribution::{ContinuousCDF, Gamma};
use statrs::function::factorial::binomial;

use crate::{assert_mean, assert_share, both_methods, cube, fit, gaussian};

#[test]
fn tied_distances_are_stepped_past_down_to_an_exact_match() {
    let simulate = |&[rate]: &[f64; 1], rng: &mut Stream| [rng.poisson(rate)];
    for settings in both_methods(2000) {
        let (stop, abc) = fit(
            Uniform::new([0.0], [50.0]).unwrap(),
            [10.0],
            settings,
            simulate,
        );
        assert_eq!(
            (stop, abc.generation().unwrap().tolerance),
            (Stop::Tolerance, 0.0)
        );
        assert_mean(&abc, 11.0, |&[rate]| rate);
        assert_mean(&abc, 11.0, |&[rate]| (rate - 11.0).powi(2));
        assert_mean(&abc, Gamma::new(11.0, 1.0).unwrap().sf(18.0), |&[rate]| {
            f64::from(rate > 18.0)
        });
        assert!(!abc.is_noise_free());
        assert_eq!(abc.conflict(), None);
    }
}

#[test]
fn integer_log_scale_and_fixed_parameters_mix() {
    let prior = Independent::new([
        Marginal::integer_uniform(1.0, 40.0).unwrap(),
        Marginal::fixed(0.5).unwrap(),
        Marginal::log_uniform(1e-3, 1e3).unwrap(),
    ]);
    let simulate = |&[trials, chance, rate]: &[f64; 3], rng: &mut Stream| {
        assert!(trials.fract() == 0.0 && (1.0..=40.0).contains(&trials) && chance == 0.5);
        [rng.binomial(trials, chance), rng.poisson(rate)]
    };
    let mass = |n: u64| binomial(n, 10) / 2f64.powi(n as i32);
    let total: f64 = (10..=40).map(mass).sum();
    for settings in both_methods(2000) {
        let (stop, abc) = fit(prior, [10.0, 4.0], settings.budget(2_000_000), simulate);
        assert_eq!(stop, Stop::Tolerance);
        for bound in [14, 20, 28] {
            let below = (10..=bound).map(mass).sum::<f64>() / total;
            assert_share(&abc, below, |theta| theta[0] <= bound as f64);
        }
        // A prior of 1 / rate and a count of 4 give Gamma(4, 1).
        assert_mean(&abc, 4.0, |theta| theta[2]);
        assert_mean(&abc, 4.0, |theta| (theta[2] - 4.0).powi(2));
    }
}

#[test]
fn equal_bounds_fix_a_parameter() {
    for settings in both_methods(200) {
        let (_, abc) = fit(
            Uniform::new([-10.0, 3.0], [10.0, 3.0]).unwrap(),
            [4.0],
            settings,
            |&[a, b]: &[f64; 2], rng: &mut Stream| gaussian(&[a + b], rng),
        );
        assert_eq!((abc.mean()[1], abc.sd()[1]), (3.0, 0.0));
        assert!(abc.sd()[0] < 0.2);
    }
}

/// Uniform on the triangle 0 < a < b < 1.
struct Ordered;

impl Prior for Ordered {
    type Point = [f64; 2];

    fn sample(&self, rng: &mut Stream) -> [f64; 2] {
        let (a, b): (f64, f64) = (rng.unit(), rng.unit());
        [a.min(b), a.max(b)]
    }

    fn ln_density(&self, &[a, b]: &[f64; 2]) -> f64 {
        if 0.0 < a && a < b && b < 1.0 {
            0.0
        } else {
            f64::NEG_INFINITY
        }
    }
}

#[test]
fn a_correlated_prior_is_never_left() {
    let simulate = |theta: &[f64; 2], rng: &mut Stream| {
        assert_eq!(Ordered.ln_density(theta), 0.0);
        [rng.binomial(10.0, theta[1])]
    };
    for settings in both_methods(2000) {
        // b is Beta(2, 1), then Beta(5, 8), and a is uniform below it.
        let (_, abc) = fit(Ordered, [3.0], settings, simulate);
        assert_mean(&abc, 5.0 / 13.0, |&[_, b]| b);
        assert_mean(&abc, 1.0 / 3.0, |&[a, b]| (a / b).powi(2));
    }
}

#[test]
fn units_do_not_change_the_posterior() {
    // Powers of two near 1e-9 and 1e9.
    let units = [2f64.powi(-30), 2f64.powi(30)];
    let scaled = |x: [f64; 2]| [x[0] * units[0], x[1] * units[1]];
    let simulate = |theta: &[f64; 2], rng: &mut Stream| {
        let [a, b] = gaussian(&[theta[0] / units[0], theta[1] / units[1]], rng);
        [a * units[1], b * units[0]]
    };
    for settings in both_methods(1000) {
        let (_, plain) = fit(cube(10.0), [0.0; 2], settings, gaussian::<f64, 2>);
        let (_, abc) = fit(
            Uniform::new(scaled([-10.0; 2]), scaled([10.0; 2])).unwrap(),
            [0.0; 2],
            settings,
            simulate,
        );
        for (sd, expected) in abc.sd().into_iter().zip(scaled(plain.sd())) {
            assert!((sd / expected - 1.0).abs() < 1e-6, "{sd}, not {expected}");
        }
    }
}

#[test]
fn a_perfect_ridge_stays_spread_out() {
    for settings in both_methods(1000) {
        let (_, abc) = fit(
            cube(1.0),
            [0.0],
            settings,
            |&[a, b]: &[f64; 2], _: &mut Stream| [a - b],
        );
        assert!(abc.particles().all(|particle| particle.weight.is_finite()));
        assert_mean(&abc, 1.0 / 3.0, |&[_, b]| b * b);
        assert!(abc.is_noise_free());
    }
}
