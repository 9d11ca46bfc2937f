//! The numbers and statistics that both samplers stand on, against independent answers.

mod distributions;
mod linalg;
mod math;
mod priors;
mod psis;

use proptest::test_runner::{Config, RngSeed};

/// Property tests draw the same cases on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Checks the share of draws below points across a law, out to its 0.1% tails, to 4.5 standard errors.
#[track_caller]
fn assert_follows(name: &str, mut draws: Vec<f64>, cdf: impl Fn(f64) -> f64) {
    assert!(draws.iter().all(|draw| draw.is_finite()), "{name}");
    draws.sort_by(f64::total_cmp);
    let count = draws.len() as f64;
    for level in [0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999] {
        let point = draws[(level * count) as usize];
        let share = draws.partition_point(|&draw| draw <= point) as f64 / count;
        let exact = cdf(point);
        let bound = 4.5 * (exact * (1.0 - exact) / count).sqrt() + 1.0 / count;
        assert!(
            (share - exact).abs() <= bound,
            "{name}: {share} of draws are at most {point}, not {exact}"
        );
    }
}
