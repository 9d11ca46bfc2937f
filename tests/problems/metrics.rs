//! The metrics on cases with known answers.

use agnesi::Stream;
use agnesi::abc::Kernel;
use agnesi_harness::metrics::{
    C2st, Contributions, DIRECTIONS, Sample, overscale, sliced_wasserstein,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Standard normal points, each passed through `transform`.
fn cloud<const D: usize>(
    count: usize,
    seed: u64,
    transform: impl Fn([f64; D]) -> [f64; D],
) -> Sample {
    let mut rng = Stream::new(seed);
    Sample::new(
        D,
        (0..count)
            .flat_map(|_| transform([(); D].map(|()| rng.standard_normal())))
            .collect(),
    )
}

#[test]
fn one_dimensional_distance_and_ess_match_sums_done_by_hand() {
    let weighted = Sample::weighted(1, vec![0.0, 4.0], vec![3.0, 1.0]);
    let distance = sliced_wasserstein(&weighted, &Sample::new(1, vec![1.0, 2.0]), 3);
    assert!((distance - (0.75 + 0.25 + 0.5)).abs() < 1e-12);
    assert!((weighted.ess() - 1.6).abs() < 1e-12);
}

#[test]
fn a_shift_in_three_dimensions_costs_half_its_length() {
    // Its projection is uniform, so each direction's score has a standard deviation of 5 / √12.
    let shifted = cloud(50, 1, |[x, y, z]| [x + 3.0, y, z - 4.0]);
    let distance = sliced_wasserstein(&shifted, &cloud::<3>(50, 1, |x| x), DIRECTIONS);
    assert!(
        (distance - 2.5).abs() < 4.0 * 5.0 / (12.0 * DIRECTIONS as f64).sqrt(),
        "{distance}"
    );
}

#[test]
fn overscale_is_twice_the_mean_variance_ratio_along_the_references_axes() {
    let shear = |[x, y]: [f64; 2]| [1e-6 * x, 1e6 * (x + y) + 7.0];
    let square = |stretch: f64| {
        [
            [stretch, 1.0],
            [stretch, -1.0],
            [-stretch, 1.0],
            [-stretch, -1.0],
        ]
    };
    let [wide, reference] = [3.0, 1.0].map(|s| Sample::new(2, square(s).map(shear).concat()));
    assert!((overscale(&wide, &reference) - 10.0).abs() < 1e-9);
}

#[test]
fn contributors_match_sums_done_by_hand() {
    // In one dimension with scale 4, the Cauchy kernel is 1 at a distance of 0 and 1/2 at 2.
    let (points, parents) = (
        Sample::new(1, vec![0.0, 1.0]),
        Sample::new(1, vec![0.0, 2.0]),
    );
    let terms = Contributions::new(&points, &parents, Kernel::Cauchy, 4.0);
    assert!((terms.mean_contributors() - (1.8 + 2.0) / 2.0).abs() < 1e-12);
    assert!((terms.weights()[0] / terms.weights()[1] - 1.6 / 1.5).abs() < 1e-12);
    assert!((terms.pooled_share() - 3.1 * 3.1 / (4.0 * 2.53)).abs() < 1e-12);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn a_weight_counts_as_that_many_copies(points in prop::collection::vec((-9.0..9.0, -9.0..9.0, 1..4_usize), 1..20)) {
        let rows = points.iter().flat_map(|&(x, y, _)| [x, y]).collect();
        let weighted = Sample::weighted(2, rows, points.iter().map(|point| point.2 as f64).collect());
        let copied = Sample::new(2, points.iter().flat_map(|&(x, y, copies)| [x, y].repeat(copies)).collect());
        let reference = cloud::<2>(10, 1, |x| x);
        prop_assert!(sliced_wasserstein(&weighted, &copied, 5) < 1e-12);
        prop_assert!((sliced_wasserstein(&weighted, &reference, 5) - sliced_wasserstein(&reference, &copied, 5)).abs() < 1e-12);
        prop_assert!((overscale(&weighted, &reference) - overscale(&copied, &reference)).abs() < 1e-9);
    }
}

const COUNT: usize = 1000;

/// Four standard errors of an accuracy over `predictions` independent cases.
#[track_caller]
fn assert_accuracy(found: f64, best: f64, predictions: usize) {
    let error = (best * (1.0 - best) / predictions as f64).sqrt();
    assert!((found - best).abs() < 4.0 * error, "{found}, not {best}");
}

#[test]
fn c2st_reaches_the_best_possible_accuracy_in_any_units() {
    // Means two standard deviations apart are told apart with probability Φ(1).
    let shifted = cloud(COUNT, 1, |[x, y]| [1e9 * (x + 2.0), 1e-9 * y]);
    let test = C2st::new(
        &shifted,
        &cloud(COUNT, 2, |[x, y]| [1e9 * x, 1e-9 * y]),
        COUNT,
    );
    assert_accuracy(test.joint(), 0.8413, 2 * COUNT);
    assert_accuracy(test.marginal(), (0.8413 + 0.5) / 2.0, 4 * COUNT);
}

#[test]
fn only_the_pairwise_and_joint_c2st_see_a_wrong_correlation() {
    // For correlations ±ρ the best rule is the sign of xy, right with probability 1/2 + asin(ρ) / π.
    let correlated = |rho: f64, seed| cloud(COUNT, seed, |[x, y, z]| [x, rho * x + 0.6 * y, z]);
    let test = C2st::new(&correlated(0.8, 1), &correlated(-0.8, 2), COUNT);
    assert_accuracy(test.marginal(), 0.5, 6 * COUNT);
    assert_accuracy(test.pairwise(), (0.7952 + 0.5 + 0.5) / 3.0, 6 * COUNT);
    assert_accuracy(test.joint(), 0.7952, 2 * COUNT);
}

#[test]
fn copies_of_a_particle_do_not_leak_across_folds() {
    // A classifier that met each of 100 particles in training would score about 0.9.
    let test = C2st::new(
        &cloud::<8>(100, 1, |x| x),
        &cloud::<8>(COUNT, 2, |x| x),
        COUNT,
    );
    assert_accuracy(test.joint(), 0.5, 4 * 100);
}
