//! On the Gaussian problem the ABC posterior is the true one plus a uniform ball of radius ε.

use agnesi::abc::{Classic, Distance, Kernel, Settings, Stop};
use agnesi::prior::{Independent, Marginal};
use agnesi::{Real, Stream};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{NOISE_VARIANCE, assert_mean, both_methods, cube, fit, gaussian, set_up};

fn check_gaussian<T: Real, const D: usize>(settings: Settings<'static, T>, edge: f64, centre: f64) {
    let settings = settings.distance(Distance::Euclidean);
    let (_, abc) = fit(cube(edge), [T::of(centre); D], settings, gaussian::<T, D>);
    let (dim, ball) = (
        D as f64,
        abc.generation().unwrap().tolerance.to_f64().powi(2),
    );
    assert!(
        ball < 1.0,
        "the population must be clear of the prior's edge"
    );
    let square = |theta: &[T; D]| {
        theta
            .iter()
            .map(|t| (t.to_f64() - centre).powi(2))
            .sum::<f64>()
    };
    let (noise, spread) = (dim * NOISE_VARIANCE, ball * dim / (dim + 2.0));
    assert_mean(&abc, centre, |theta| theta[D - 1].to_f64());
    assert_mean(&abc, noise + spread, square);
    let fourth = (1.0 + 2.0 / dim) * (noise * noise + 2.0 * noise * spread)
        + ball * ball * dim / (dim + 4.0);
    assert_mean(&abc, fourth, |theta| square(theta).powi(2));
}

fn check_every_method<T: Real>() {
    for kernel in [Kernel::Normal, Kernel::Cauchy, Kernel::StudentT(T::of(4.5))] {
        let settings = Settings::classic(
            2000,
            Classic {
                kernel,
                ..Classic::default()
            },
        )
        .budget(300_000);
        check_gaussian::<T, 3>(settings, 10.0, 1.0);
        check_gaussian::<T, 4>(settings, 10.0, -2.0);
    }
    let smoothed = Classic {
        psis: true,
        quantile: T::of(0.3),
        inflation: T::of(3.0),
        ..Classic::default()
    };
    check_gaussian::<T, 3>(Settings::classic(2000, smoothed), 10.0, 0.0);
    check_gaussian::<T, 3>(Settings::new(4000).budget(200_000), 10.0, 1.0);
    check_gaussian::<T, 8>(
        Settings::new(4000).budget(2_000_000).tolerance(T::of(0.6)),
        10.0,
        1.0,
    );
}

#[test]
fn every_method_finds_the_exact_spread_and_tails() {
    check_every_method::<f64>();
}

#[test]
fn single_precision_does_too() {
    check_every_method::<f32>();
}

#[test]
fn single_precision_finds_a_posterior_ten_thousand_times_narrower_than_its_prior() {
    for settings in both_methods::<f32>(2000) {
        check_gaussian::<f32, 3>(settings.budget(800_000), 1500.0, 1000.0);
    }
}

/// A run that ends on its budget has few particles in the tails, and is usually a little narrow.
#[test]
fn the_default_is_never_far_too_narrow() {
    for (particles, least) in [(4000, 0.9), (256, 0.85)] {
        let mut ratios: Vec<f64> = (0..11)
            .map(|seed| {
                let settings = Settings::new(particles)
                    .budget(200_000)
                    .seed(seed)
                    .distance(Distance::Euclidean);
                let (_, abc) = fit(cube(10.0), [0.0; 12], settings, gaussian::<f64, 12>);
                let exact = NOISE_VARIANCE + abc.generation().unwrap().tolerance.powi(2) / 14.0;
                (abc.sd().iter().map(|sd| sd * sd).sum::<f64>() / (12.0 * exact)).sqrt()
            })
            .collect();
        ratios.sort_by(f64::total_cmp);
        assert!(
            (least..1.15).contains(&ratios[5]) && ratios[0] > 0.7,
            "{ratios:?}"
        );
    }
}

#[test]
fn the_weights_include_the_prior() {
    // A N(0, 1) prior and one N(θ, 1) observation of 2 give N(1, 1/2).
    let prior = Independent::new([Marginal::normal(0.0, 1.0).unwrap()]);
    for settings in both_methods(2000) {
        let simulate = |&[theta]: &[f64; 1], rng: &mut Stream| [rng.normal(theta, 1.0)];
        let (_, abc) = fit(
            prior,
            [2.0],
            settings.tolerance(0.05).budget(1_000_000),
            simulate,
        );
        assert_mean(&abc, 1.0, |&[theta]| theta);
        assert_mean(&abc, 0.5, |&[theta]| (theta - 1.0).powi(2));
    }
}

#[test]
fn a_wide_slab_keeps_its_mass_beside_a_narrow_spike() {
    let simulate = |&[theta]: &[f64; 1], rng: &mut Stream| {
        let sd = if rng.unit::<f64>() < 0.5 { 1.0 } else { 0.1 };
        [rng.normal(theta, sd)]
    };
    for settings in both_methods(2000) {
        let (_, abc) = fit(
            cube(10.0),
            [0.0],
            settings.tolerance(0.05).budget(1_000_000),
            simulate,
        );
        for bound in [0.6, 2.0] {
            assert_mean(&abc, Normal::standard().cdf(-bound), |&[theta]| {
                f64::from(theta.abs() > bound)
            });
        }
    }
}

#[test]
fn a_distance_of_the_users_own_sets_the_shape_of_the_region() {
    // Within a square of half-width ε, each coordinate gains the variance ε²/3.
    let square = |a: &[f64; 2], b: &[f64; 2]| (a[0] - b[0]).abs().max((a[1] - b[1]).abs());
    for settings in both_methods(2000) {
        let mut abc = set_up(cube(10.0), [0.0; 2], settings.tolerance(1.0))
            .with_distance(&square)
            .unwrap();
        assert_eq!(abc.run(gaussian), Ok(Stop::Tolerance));
        assert_mean(&abc, NOISE_VARIANCE + 1.0 / 3.0, |[a, b]| {
            (a * a + b * b) / 2.0
        });
    }
}

#[test]
fn equally_weighted_draws_follow_the_weights() {
    let (_, abc) = fit(
        cube(10.0),
        [0.0; 2],
        crate::classic(300),
        gaussian::<f64, 2>,
    );
    let draws: Vec<_> = abc.draws(1234).collect();
    assert_eq!(draws.len(), 1234);
    for particle in abc.particles() {
        let copies = draws.iter().filter(|&&draw| draw == particle.theta).count();
        assert!((copies as f64 - 1234.0 * particle.weight).abs() < 1.0 + 1e-9);
    }
}
