//! Refined draws against true posteriors, and the checks that hold them back.

use agnesi::abc::{Model, Objection, Settings, particles_for, refinement_len};
use agnesi::prior::{Independent, Marginal, Prior, Uniform};
use agnesi::{Key, Point, Real, Stream, linalg, math};
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};

use crate::{NOISE_VARIANCE, cube, gaussian, lend, set_up, with_table};

/// The default estimator's draws, and why they are not the refined ones if they are not.
fn estimate<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T> + 'static>(
    prior: P,
    observed: S,
    (budget, seed): (usize, u64),
    model: impl Model<P::Point, S>,
    count: usize,
) -> (Vec<P::Point>, Option<Objection>) {
    let (parameters, summaries) = (
        prior.sample(&mut Stream::new(0)).as_ref().len(),
        observed.as_ref().len(),
    );
    let settings = Settings::new(particles_for(budget as u64, parameters))
        .budget(budget as u64)
        .seed(seed);
    let mut abc = with_table(set_up(prior, observed, settings), budget);
    abc.run(model).unwrap();
    let refined = abc.refine(lend(refinement_len(budget, parameters, summaries)));
    match refined.and_then(|refined| refined.objection().map_or(Ok(refined), Err)) {
        Ok(refined) => (refined.draws().take(count).collect(), None),
        Err(objection) => (abc.draws(count).collect(), Some(objection)),
    }
}

/// Checks coordinates that should be N(0, 1/50): four standard errors, plus 3% for the fit.
#[track_caller]
fn assert_true_posterior(values: impl Iterator<Item = f64>) {
    let scores: Vec<f64> = values.map(|value| value / NOISE_VARIANCE.sqrt()).collect();
    let count = scores.len() as f64;
    for (power, exact, variance) in [(1, 0.0, 1.0f64), (2, 1.0, 2.0), (4, 3.0, 96.0)] {
        let moment = scores.iter().map(|score| score.powi(power)).sum::<f64>() / count;
        let bound =
            4.0 * (variance / count).sqrt() + 0.03 * f64::from(power) * f64::max(exact, 1.0);
        assert!((moment - exact).abs() < bound, "moment {power} is {moment}");
    }
}

fn check_gaussian<T: Real>() {
    let (draws, objection) = estimate(
        cube(10.0),
        [T::ZERO; 8],
        (20_000, 1),
        gaussian::<T, 8>,
        4000,
    );
    assert_eq!(objection, None);
    assert_true_posterior(draws.into_iter().flatten().map(T::to_f64));
}

#[test]
fn refinement_finds_the_true_posterior_long_before_the_particles() {
    check_gaussian::<f32>();
    check_gaussian::<f64>();
}

#[test]
fn refinement_sees_through_noise_summaries() {
    let (draws, objection) = estimate(
        cube(10.0),
        [0.0; 13],
        (10_000, 1),
        crate::learnt::buried_in_noise,
        4000,
    );
    assert_eq!(objection, None);
    assert_true_posterior(draws.into_iter().flatten());
}

/// Six raw normal values, whose spread is a parameter. Under a flat prior on its logarithm, the sum
/// of squares over the variance is a chi-square with 5 degrees of freedom, and the mean is normal.
fn check_unknown_spread<T: Real>() {
    const DATA: [f64; 6] = [-1.1, 0.4, -0.3, 1.5, 0.2, -0.7];
    let prior = Uniform::new([-5.0, -3.0].map(T::of), [5.0, 3.0].map(T::of)).unwrap();
    let simulate = |&[mean, ln_sd]: &[T; 2], rng: &mut Stream| {
        [(); 6].map(|()| rng.normal(mean, math::exp(ln_sd)))
    };
    let (draws, objection) = estimate(prior, DATA.map(T::of), (20_000, 1), simulate, 4000);
    assert_eq!(objection, None);
    let squares = linalg::dot(&DATA, &DATA);
    let mut shares = [Vec::new(), Vec::new()];
    for [mean, ln_sd] in draws.into_iter().map(|draw| draw.map(T::to_f64)) {
        shares[0].push(Normal::standard().cdf(mean * 6f64.sqrt() / ln_sd.exp()));
        shares[1].push(
            ChiSquared::new(5.0)
                .unwrap()
                .cdf(squares / (2.0 * ln_sd).exp()),
        );
    }
    for (shares, level) in shares
        .iter()
        .flat_map(|shares| [0.02, 0.2, 0.5, 0.8, 0.98].map(|level| (shares, level)))
    {
        let below = shares.iter().filter(|&&share| share < level).count() as f64 / 4000.0;
        // The error of the draws and that of the fit, which has some 2000 rows at each knot.
        let error = (level * (1.0 - level) * (1.0 / 4000.0 + 1.0 / 2000.0)).sqrt();
        assert!(
            (below - level).abs() < 4.0 * error,
            "{below} of the draws are below the {level} quantile"
        );
    }
}

#[test]
fn refinement_follows_noise_that_depends_on_the_parameters() {
    check_unknown_spread::<f32>();
    check_unknown_spread::<f64>();
}

fn objection<const P: usize, const S: usize>(
    observed: [f64; S],
    model: impl Fn(&[f64; P], &mut Stream) -> [f64; S],
) -> Option<Objection> {
    estimate(cube(10.0), observed, (20_000, 1), model, 1).1
}

#[test]
fn refinement_is_held_back_where_it_would_harm() {
    let thin_shell = |theta: &[f64; 4], rng: &mut Stream| {
        [rng.normal(theta.iter().map(|t| t * t).sum::<f64>().sqrt(), 0.02)]
    };
    assert_eq!(objection([3.0], thin_shell), Some(Objection::NoGain));

    let twice = |&[theta]: &[f64; 1], rng: &mut Stream| gaussian(&[theta; 2], rng);
    assert_eq!(objection([-0.5, 0.5], twice), Some(Objection::Misfit));

    let fragile = |theta: &[f64; 4], rng: &mut Stream| {
        gaussian(&theta.map(|t| if t > 0.1 { f64::NAN } else { t }), rng)
    };
    assert_eq!(objection([0.0; 4], fragile), Some(Objection::Failures));

    assert!(objection([1.0; 2], |theta: &[f64; 2], _| *theta).is_some());
    assert_eq!(
        objection([0.0; 64], |&[theta]: &[f64; 1], rng| gaussian(
            &[theta; 64],
            rng
        )),
        Some(Objection::TooLarge)
    );
}

#[test]
fn a_parameter_that_the_data_settle_stays_settled() {
    let prior = Independent::new([
        Marginal::integer_uniform(1.0, 3.0).unwrap(),
        Marginal::uniform(-10.0, 10.0).unwrap(),
    ]);
    let simulate = |&[kind, mean]: &[f64; 2], rng: &mut Stream| [kind, rng.normal(mean, 0.1)];
    let (draws, _) = estimate(prior, [2.0, 0.0], (10_000, 1), simulate, 2000);
    assert!(draws.iter().all(|&[kind, _]| kind == 2.0));
}

/// Simulation-based calibration (Talts et al. 2018): the truth's rank among the draws is uniform.
fn assert_calibrated<const S: usize>(
    marginal: Marginal<f64>,
    prior_sd: f64,
    model: impl Fn(&[f64; 2], &mut Stream) -> [f64; S] + Copy,
) {
    const DATA_SETS: u64 = 200;
    let prior = Independent::new([marginal; 2]);
    let (mut bins, mut width) = ([[0.0f64; 10]; 2], 0.0);
    for seed in 0..DATA_SETS {
        let mut rng = Key::new(77).stream(seed);
        let truth = prior.sample(&mut rng);
        let (draws, _) = estimate(prior, model(&truth, &mut rng), (2000, seed), model, 199);
        for (index, bins) in bins.iter_mut().enumerate() {
            bins[draws
                .iter()
                .filter(|draw| draw[index] < truth[index])
                .count()
                / 20] += 1.0;
        }
        let mean = draws.iter().map(|draw| draw[0]).sum::<f64>() / 199.0;
        width += (draws
            .iter()
            .map(|draw| (draw[0] - mean).powi(2))
            .sum::<f64>()
            / 199.0)
            .sqrt();
    }
    assert!(
        width / (DATA_SETS as f64) < 0.5 * prior_sd,
        "the prior itself is calibrated too"
    );
    for bins in bins {
        // The 99% point of a chi-square with 9 degrees of freedom.
        let chi_square: f64 = bins.iter().map(|count| (count - 20.0).powi(2) / 20.0).sum();
        assert!(chi_square < 21.67, "{chi_square}: {bins:?}");
    }
}

#[test]
fn the_default_is_calibrated_on_a_gaussian_model() {
    assert_calibrated(Marginal::normal(0.0, 1.0).unwrap(), 1.0, |&[a, b], rng| {
        gaussian(&[a + b, a - b, a], rng)
    });
}

#[test]
fn the_default_is_calibrated_on_counts_and_waiting_times() {
    let model = |&[a, b]: &[f64; 2], rng: &mut Stream| {
        [
            rng.poisson(10.0 * a),
            rng.gamma(20.0, b),
            rng.poisson(5.0 * a * b),
        ]
    };
    assert_calibrated(Marginal::gamma(2.0, 1.0).unwrap(), 2f64.sqrt(), model);
}
