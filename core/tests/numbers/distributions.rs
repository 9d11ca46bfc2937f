use agnesi::{Key, Lanes, Real, Stream, Streams};
use statrs::distribution::{
    Beta, Binomial, ChiSquared, ContinuousCDF, DiscreteCDF, Exp, Gamma, Normal, Poisson, StudentsT,
};

use crate::assert_follows;

const DRAWS: usize = 200_000;

fn draws<T: Real>(mut draw: impl FnMut(&mut Stream) -> T) -> Vec<f64> {
    let mut rng = Stream::new(5);
    (0..DRAWS).map(|_| draw(&mut rng).to_f64()).collect()
}

fn continuous(law: impl ContinuousCDF<f64, f64>) -> impl Fn(f64) -> f64 {
    move |x| law.cdf(x)
}

fn discrete(law: impl DiscreteCDF<u64, f64>) -> impl Fn(f64) -> f64 {
    move |x| law.cdf(x as u64)
}

fn check_single_draws<T: Real>() {
    let of = T::of;
    assert_follows("uniform", draws(|rng| rng.uniform(of(2.0), of(6.0))), |x| {
        (x - 2.0) / 4.0
    });
    assert_follows("index", draws(|rng| rng.index(7) as f64), |x| {
        (x + 1.0) / 7.0
    });
    assert_follows(
        "normal",
        draws(|rng| rng.normal(of(1.0), of(3.0))),
        continuous(Normal::new(1.0, 3.0).unwrap()),
    );
    assert_follows(
        "exponential",
        draws(|rng| rng.exponential(of(2.0))),
        continuous(Exp::new(2.0).unwrap()),
    );
    assert_follows(
        "beta",
        draws(|rng| rng.beta(of(0.7), of(3.0))),
        continuous(Beta::new(0.7, 3.0).unwrap()),
    );
    assert_follows(
        "t",
        draws(|rng| rng.student_t(of(3.0))),
        continuous(StudentsT::new(0.0, 1.0, 3.0).unwrap()),
    );
    for shape in [0.5, 1.0, 2.5, 400.0] {
        assert_follows(
            "gamma",
            draws(|rng| rng.gamma(of(shape), of(2.0))),
            continuous(Gamma::new(shape, 2.0).unwrap()),
        );
    }
    for mean in [0.2, 10.0, 25.0, 3000.5] {
        assert_follows(
            "Poisson",
            draws(|rng| rng.poisson(of(mean))),
            discrete(Poisson::new(mean).unwrap()),
        );
    }
    for (trials, chance) in [
        (1, 0.3),
        (40, 0.5),
        (100, 0.7),
        (1000, 0.999),
        (20_000, 0.2),
    ] {
        let law = Binomial::new(chance, trials).unwrap();
        assert_follows(
            "binomial",
            draws(|rng| rng.binomial(T::from_u64(trials), of(chance))),
            discrete(law),
        );
    }
}

#[test]
fn single_draws_follow_their_laws() {
    check_single_draws::<f32>();
    check_single_draws::<f64>();
}

/// The draws of streams 0 to 15, stream by stream.
fn lane_draws<T: Real, const L: usize>(
    fill: impl Fn(&mut Streams<L>, &mut [Lanes<T, L>]),
) -> Vec<f64> {
    let mut all = Vec::new();
    for first in (0..16).step_by(L) {
        let mut values = vec![Lanes::ZERO; DRAWS / 16];
        fill(&mut Streams::new(Key::new(9), first), &mut values);
        all.extend(
            (0..L).flat_map(|lane| values.iter().map(move |lanes| lanes.get(lane).to_f64())),
        );
    }
    all
}

fn check_lane_draws<T: Real>() {
    let normals = lane_draws::<T, 16>(Streams::fill_normal);
    assert_eq!(normals, lane_draws::<T, 1>(Streams::fill_normal));
    // The two of a pair are independent if their angle is uniform and their radius is right.
    let angles = normals
        .chunks(2)
        .map(|pair| pair[0].atan2(pair[1]) / std::f64::consts::TAU)
        .collect();
    assert_follows("angle", angles, |turns| turns + 0.5);
    assert_follows("normal", normals, continuous(Normal::standard()));
    for degrees in [0.8, 1.0, 2.0, 11.0, 99.0] {
        let wide =
            lane_draws::<T, 16>(|streams, values| streams.fill_chi_square(T::of(degrees), values));
        assert_eq!(
            wide,
            lane_draws::<T, 2>(|streams, values| streams.fill_chi_square(T::of(degrees), values))
        );
        assert_follows(
            "chi-square",
            wide,
            continuous(ChiSquared::new(degrees).unwrap()),
        );
    }
}

#[test]
fn lane_draws_follow_their_laws_whatever_the_width() {
    check_lane_draws::<f32>();
    check_lane_draws::<f64>();
}

#[test]
fn first_draws_of_neighbouring_streams_are_independent() {
    let key = Key::new(0);
    let first = |index| key.stream(index).standard_normal::<f64>();
    let sums = (0..DRAWS as u64).map(|pair| (first(2 * pair) + first(2 * pair + 1)) / 2f64.sqrt());
    assert_follows("sum", sums.collect(), continuous(Normal::standard()));
}

#[test]
fn filling_a_slice_gives_the_same_normals_as_single_draws() {
    let (mut filled, mut rng) = ([0.0f64; 37], Stream::new(2));
    rng.clone().fill_normal(&mut filled);
    assert_eq!(filled, filled.map(|_| rng.standard_normal::<f64>()));
}

#[test]
fn arguments_out_of_range_give_nan() {
    let mut rng = Stream::new(1);
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        let draws = [
            rng.gamma(bad, 1.0),
            rng.poisson(bad),
            rng.binomial(bad, 0.5),
            rng.binomial(5.0, bad),
        ];
        assert!(draws.iter().all(|draw| draw.is_nan()), "{bad}: {draws:?}");
    }
}

#[test]
fn counts_end_for_huge_means() {
    let mut rng = Stream::new(1);
    for size in [1e9f32, 1e20, 1e38] {
        for _ in 0..200 {
            assert!((rng.poisson(size) / size - 1.0).abs() < 1e-3);
            assert!((rng.binomial(size, 0.25) / size - 0.25).abs() < 1e-3);
        }
    }
}
