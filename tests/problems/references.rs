//! The reference samplers against the likelihood of the raw data.
//!
//! Metropolis steps leave exact draws exact, and pull any others towards the posterior. So no moment
//! of a reference sample may drift when each draw is moved on by its own chain.

use std::iter;

use agnesi::prior::Prior;
use agnesi::{Key, Lanes, Stream, Streams};
use agnesi_harness::Heap;
use agnesi_harness::problems::{Kind, Problem};

use crate::{assert_mean, from_text, stored};

const CHAINS: usize = 2000;

fn assert_invariant(problem: &Problem, ln_likelihood: impl Fn(&[f64]) -> f64) {
    assert_invariant_over(150, problem, ln_likelihood);
}

fn assert_invariant_over(steps: usize, problem: &Problem, ln_likelihood: impl Fn(&[f64]) -> f64) {
    let sample = problem.reference(CHAINS, 1).unwrap();
    let starts: Vec<&[f64]> = sample.iter().map(|(theta, _)| theta).collect();
    let (prior, mut rng) = (problem.prior(), Stream::new(2));
    let mut walk = |start: &&[f64]| {
        let (mut theta, mut current) = (Heap(start.to_vec()), ln_likelihood(start));
        for _ in 0..steps {
            // Differences between draws have the posterior's shape, and are symmetric.
            let (a, b) = (starts[rng.index(CHAINS)], starts[rng.index(CHAINS)]);
            let length = rng.uniform(-4.0, 0.0_f64).exp();
            let proposal: Heap = (0..a.len())
                .map(|i| theta[i] + length * (a[i] - b[i]))
                .collect();
            let proposed = ln_likelihood(&proposal);
            if prior.ln_density(&proposal) + proposed - current > rng.unit::<f64>().ln() {
                (theta, current) = (proposal, proposed);
            }
        }
        theta
    };
    let ends: Vec<Heap> = starts.iter().map(&mut walk).collect();
    if let Ok(ours) = problem.ln_posterior() {
        let offset = |theta: &[f64]| ours(&Heap(theta.to_vec())) - ln_likelihood(theta);
        assert!(
            ends.iter()
                .all(|theta| (offset(theta) - offset(starts[0])).abs() < 1e-8)
        );
    }
    let moved = starts
        .iter()
        .zip(&ends)
        .filter(|(start, end)| start[0] != end[0])
        .count();
    assert!(moved > CHAINS * 99 / 100, "only {moved} chains moved");
    let assert_still = |f: &dyn Fn(&[f64]) -> f64, what: &str| {
        assert_mean(
            starts
                .iter()
                .zip(&ends)
                .map(|(start, end)| f(end) - f(start)),
            0.0,
            what,
        );
    };
    assert_still(&ln_likelihood, "log likelihood");
    for (i, (mean, name)) in sample
        .mean()
        .iter()
        .zip(problem.parameter_names())
        .enumerate()
    {
        assert_still(&|theta| theta[i], &format!("mean of {name}"));
        assert_still(
            &|theta| (theta[i] - mean).abs(),
            &format!("spread of {name}"),
        );
    }
}

/// The log likelihood of one column of a problem's data under N(mean, variance).
fn normal_column(problem: &Problem, columns: usize, index: usize) -> impl Fn(f64, f64) -> f64 {
    let values = problem.data()[index..].iter().step_by(columns);
    let [count, sum, squares] =
        [0, 1, 2].map(|power| values.clone().map(|x| x.powi(power)).sum::<f64>());
    move |mean, variance| {
        -0.5 * (count * variance.ln()
            + (squares - 2.0 * mean * sum + count * mean * mean) / variance)
    }
}

#[test]
fn gaussian_and_bimodal_draws_are_exact() {
    let (gaussian, bimodal) = (
        stored(Kind::Gaussian, 3),
        Problem::generated(Kind::Bimodal, Some(3)).unwrap(),
    );
    for (problem, fold) in [(&gaussian, (|x| x) as fn(f64) -> f64), (&bimodal, f64::abs)] {
        let [a, b, c] = [0, 1, 2].map(|j| normal_column(problem, 3, j));
        assert_invariant(problem, |theta| {
            a(fold(theta[0]), 1.0) + b(theta[1], 1.0) + c(theta[2], 1.0)
        });
    }
    let sample = bimodal.reference(CHAINS, 1).unwrap();
    assert_mean(
        sample.iter().map(|(theta, _)| theta[0].signum()),
        0.0,
        "sign",
    );
}

#[test]
fn funnel_draws_are_exact() {
    let problem = stored(Kind::Funnel, 3);
    let [a, b, c] = [0, 1, 2].map(|j| normal_column(&problem, 3, j));
    assert_invariant(&problem, |theta| {
        a(theta[0], 9.0) + b(theta[1], theta[0].exp()) + c(theta[2], theta[0].exp())
    });
}

#[test]
fn banana_draws_are_exact() {
    let problem = stored(Kind::Banana, 3);
    let column = normal_column(&problem, 1, 0);
    assert_invariant(&problem, |x| {
        let f: f64 = (0..2)
            .map(|i| 100.0 * (x[i + 1] - x[i] * x[i]).powi(2) + (1.0 - x[i]).powi(2))
            .sum();
        column(f, (2.0 * x[3]).exp() * (1.0 + f))
    });
}

#[test]
fn shell_draws_are_exact() {
    // Few observations near the origin, so that the Bessel function and the Jacobian both matter.
    for lengths in [[0.7, 0.4, 1.1], [9.5, 9.8, 9.4]] {
        let problem = from_text(
            Kind::Shell,
            Some(3),
            &lengths.map(|y| y.to_string()).join("\n"),
        )
        .unwrap();
        assert_invariant(&problem, |theta| {
            let r = theta.iter().map(|x| x * x).sum::<f64>().sqrt();
            let bump = |x: f64| (-x * x / 0.18).exp();
            lengths
                .iter()
                .map(|y| ((bump(y - r) - bump(y + r)) / r).ln())
                .sum()
        });
    }
}

#[test]
fn gene_draws_are_exact() {
    // Few cells, so that the hierarchical prior matters, and many steps along its curved ridge.
    let counts = [
        [9, 1, 3, 6],
        [4, 0, 2, 3],
        [12, 2, 1, 8],
        [6, 3, 5, 2],
        [7, 1, 0, 5],
    ];
    let text = counts
        .map(|row| row.map(|count| count.to_string()).join(","))
        .join("\n");
    assert_invariant_over(
        1500,
        &from_text(Kind::Gene, None, &text).unwrap(),
        |theta| {
            let phi = theta[2];
            let gene = |i: usize| {
                let mean = (theta[0] + theta[1] * theta[3 + i]).exp();
                let factors = counts
                    .iter()
                    .flat_map(|row| 0..row[i])
                    .map(|k| (phi + f64::from(k)) * mean / (mean + phi));
                factors.product::<f64>().ln() + 5.0 * phi * (phi / (mean + phi)).ln()
            };
            (0..4).map(gene).sum()
        },
    );
}

#[test]
fn toy_draws_are_exact() {
    assert_invariant(
        &Problem::generated(Kind::SpikeAndSlab, None).unwrap(),
        |theta| {
            let square = theta[0] * theta[0] + theta[1] * theta[1];
            ((-square / 2.0).exp() + 100.0 * (-square * 50.0).exp()).ln()
        },
    );
    assert_invariant(
        &from_text(Kind::TwoMoons, None, "0.1,-0.2").unwrap(),
        |theta| {
            let x = 0.1 - 0.25 + (theta[0] + theta[1]).abs() / 2_f64.sqrt();
            let radius = x.hypot(-0.2 - (theta[1] - theta[0]) / 2_f64.sqrt());
            if x < 0.0 {
                f64::NEG_INFINITY
            } else {
                -0.5 * ((radius - 0.1) / 0.01).powi(2) - radius.ln()
            }
        },
    );
}

#[test]
fn abc_references_match_plain_rejection() {
    for (kind, tolerance) in [
        (Kind::Bimodal, 3.5),
        (Kind::TwoMoons, 0.4),
        (Kind::SpikeAndSlab, 2.0),
    ] {
        let problem = Problem::generated(kind, Some(2)).unwrap();
        let (prior, mut rng) = (problem.prior(), Stream::new(4));
        let mut streams = Streams::new(Key::new(5), 0);
        let accepted = iter::repeat_with(|| prior.sample(&mut rng)).filter(|theta| {
            let mut point = [Lanes::ZERO; 2];
            problem.simulate_lanes(
                &[Lanes([theta[0]]), Lanes([theta[1]])],
                &mut streams,
                &mut point,
            );
            let [x, y] = [0, 1].map(|i| point[i].get(0) - problem.observed()[i]);
            x.hypot(y) <= tolerance
        });
        let reference = problem.abc_reference(tolerance, 10_000, 1).unwrap();
        let pairs: Vec<_> = reference
            .iter()
            .map(|(theta, _)| theta)
            .zip(accepted)
            .collect();
        for (i, power) in [(0, 1), (1, 1), (0, 2), (1, 2), (0, 4), (1, 4)] {
            let gaps = pairs
                .iter()
                .map(|(ours, theirs)| ours[i].powi(power) - theirs[i].powi(power));
            assert_mean(gaps, 0.0, kind.name());
        }
    }
}

#[test]
fn a_reference_that_is_out_of_reach_is_an_error() {
    for (kind, text, cause) in [
        (Kind::Influenza, "3\n8", "no reference"),
        (Kind::Gaussian, "500\n501", "rejected"),
        (Kind::Banana, "500\n501", "mean below 1"),
        (Kind::Shell, "500\n501", "outside the prior"),
        (Kind::Gene, "1,2\n3,4", "3 genes"),
        (Kind::Gene, "1,2,0\n3,4,0", "above 0"),
    ] {
        let message = from_text(kind, None, text)
            .unwrap()
            .reference(10, 1)
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{kind:?}: {message}");
    }
}
