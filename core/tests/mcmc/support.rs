//! Densities with known answers, and ways to run and judge a chain.

use agnesi::mcmc::{self, Chain, Settings, Target};
use agnesi::{Real, linalg, math};
use proptest::test_runner::{Config, RngSeed};

/// The 99% point of a standard normal.
pub const Z_99: f64 = 2.326_348;
/// Draws for each independent one, at most, when the map fits.
pub const FITTED: f64 = 2.5;

pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Makes a generic test run in both precisions.
macro_rules! in_both_precisions {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn f32() {
                super::$name::<f32>();
            }
            #[test]
            fn f64() {
                super::$name::<f64>();
            }
        }
    )*};
}
pub(crate) use in_both_precisions;

/// Memory for any chain in these tests, full of what a careless caller might leave there.
pub fn memory<T: Real>() -> Vec<T> {
    vec![T::NAN; mcmc::memory_len(10, 8)]
}

pub fn normal<T: Real>(x: &[T]) -> T {
    T::of(-0.5) * linalg::dot(x, x)
}

pub fn student_t<T: Real>(nu: f64, x: &[T]) -> T {
    T::of(-0.5 * (nu + x.len() as f64)) * math::ln_1p(linalg::dot(x, x) / T::of(nu))
}

/// Neal's funnel, with v at `place`.
pub fn funnel<T: Real>(place: usize, x: &[T]) -> T {
    let (v, others) = (x[place], T::from_usize(x.len() - 1));
    -v * v / T::of(18.0) - T::of(0.5) * others * v
        + (normal(&x[..place]) + normal(&x[place + 1..])) * math::exp(-v)
}

pub fn radius<T: Real>(x: &[T]) -> f64 {
    x.iter().map(|x| x.to_f64().powi(2)).sum::<f64>().sqrt()
}

pub fn take<T: Real, const D: usize>(
    chain: &mut Chain<'_, [T; D]>,
    count: usize,
    mut target: impl Target<[T; D]>,
) -> Vec<[f64; D]> {
    (0..count)
        .map(|_| chain.draw(&mut target).unwrap().point.map(T::to_f64))
        .collect()
}

pub fn sample<T: Real, const D: usize>(
    start: [T; D],
    settings: Settings<T>,
    count: usize,
    target: impl Target<[T; D]>,
) -> Vec<[f64; D]> {
    take(
        &mut Chain::new(start, settings, &mut memory()).unwrap(),
        count,
        target,
    )
}

/// Checks that `exact` of the draws pass `test`, within four standard errors for a chain that takes
/// `inefficiency` draws to make one independent draw.
#[track_caller]
pub fn assert_share<P>(draws: &[P], inefficiency: f64, exact: f64, test: impl Fn(&P) -> bool) {
    let count = draws.len() as f64;
    let share = draws.iter().filter(|draw| test(draw)).count() as f64 / count;
    let error = (exact * (1.0 - exact) * inefficiency / count).sqrt();
    assert!(
        (share - exact).abs() < 4.0 * error,
        "{share} is not {exact} ± {error}"
    );
}
