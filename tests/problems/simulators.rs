//! The simulators' shortcuts against the long way: raw data drawn one number at a time.

use agnesi::prior::Prior;
use agnesi::{Key, Lanes, Stream, Streams, simd};
use agnesi_harness::problems::{Kind, Problem};

use crate::{assert_mean, from_text};

const RUNS: usize = 1600;

/// The summaries of each parameter vector, simulated `L` at a time.
fn simulate<const L: usize>(problem: &Problem, thetas: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let mut rows = Vec::new();
    for group in thetas.as_chunks::<L>().0 {
        let theta: Vec<_> = (0..group[0].len())
            .map(|i| Lanes(group.each_ref().map(|theta| theta[i])))
            .collect();
        let mut summaries = vec![Lanes([f64::NAN; L]); problem.observed().len()];
        problem.simulate_lanes(
            &theta,
            &mut Streams::new(Key::new(1), rows.len() as u64),
            &mut summaries,
        );
        rows.extend((0..L).map(|lane| summaries.iter().map(|lanes| lanes.get(lane)).collect()));
    }
    rows
}

/// Compares each summary's mean, and its distribution function in the middle and in both tails.
fn assert_same_law(
    problem: &Problem,
    theta: &[f64],
    mut raw_data: impl FnMut(&mut Stream) -> String,
) {
    let (kind, mut rng) = (problem.kind(), Stream::new(2));
    let summarise = |_| {
        from_text(kind, Some(problem.dim()), &raw_data(&mut rng))
            .unwrap()
            .observed()
            .to_vec()
    };
    let slow: Vec<_> = (0..RUNS).map(summarise).collect();
    let fast = simulate::<16>(problem, &vec![theta.to_vec(); RUNS]);
    for (i, name) in problem.summary_names().iter().enumerate() {
        let what = format!("{kind:?} {name}");
        let pairs = fast
            .iter()
            .zip(&slow)
            .map(|(fast, slow)| (fast[i], slow[i]));
        assert_mean(pairs.clone().map(|(a, b)| a - b), 0.0, &what);
        let mut pooled: Vec<f64> = pairs.clone().flat_map(<[f64; 2]>::from).collect();
        pooled.sort_by(f64::total_cmp);
        for percent in [5, 50, 95] {
            let below = |x| f64::from(x <= pooled[pooled.len() * percent / 100]);
            assert_mean(pairs.clone().map(|(a, b)| below(a) - below(b)), 0.0, &what);
        }
    }
}

fn table(rows: usize, columns: usize, mut cell: impl FnMut(usize) -> f64) -> String {
    let mut row = |_| {
        (0..columns)
            .map(|j| cell(j).to_string())
            .collect::<Vec<_>>()
            .join(",")
            + "\n"
    };
    (0..rows).map(&mut row).collect()
}

fn generated(kind: Kind, dim: usize) -> Problem {
    Problem::generated(kind, Some(dim)).unwrap()
}

#[test]
fn gaussian_and_bimodal_means_have_the_law_of_raw_data() {
    for (kind, centre) in [(Kind::Gaussian, [-1.5, -2.0]), (Kind::Bimodal, [1.5, -2.0])] {
        assert_same_law(&generated(kind, 2), &[-1.5, -2.0], |rng| {
            table(50, 2, |j| rng.normal(centre[j], 1.0))
        });
    }
}

#[test]
fn funnel_moments_have_the_law_of_raw_data() {
    let (theta, sd) = ([-1.0, 4.0], [3.0, (-0.5_f64).exp()]);
    assert_same_law(&generated(Kind::Funnel, 2), &theta, |rng| {
        table(100, 2, |j| rng.normal(theta[j], sd[j]))
    });
}

#[test]
fn banana_quantiles_have_the_law_of_raw_data() {
    // 100 (0.5 - 0.25)² + 0.25 + 100 (0 - 0.25)² + 0.25
    let height = 13.0;
    let sd = (-1_f64).exp() * 14_f64.sqrt();
    assert_same_law(&generated(Kind::Banana, 3), &[0.5, 0.5, 0.0, -1.0], |rng| {
        table(50, 1, |_| rng.normal(height, sd))
    });
}

#[test]
fn shell_moments_have_the_law_of_raw_data() {
    for theta in [&[0.2][..], &[0.3, -0.4], &[0.3; 12]] {
        assert_same_law(&generated(Kind::Shell, theta.len()), theta, |rng| {
            table(100, 1, |_| {
                theta
                    .iter()
                    .map(|&x| rng.normal(x, 0.3).powi(2))
                    .sum::<f64>()
                    .sqrt()
            })
        });
    }
}

#[test]
fn influenza_has_the_law_of_an_epidemic_run_day_by_day() {
    let (beta, gamma) = (1.8, 0.46);
    assert_same_law(&generated(Kind::Influenza, 2), &[beta, gamma], |rng| {
        let (mut susceptible, mut infected) = (762.0, 1.0);
        table(14, 1, |_| {
            let mut time = 0.0;
            loop {
                let infection: f64 = rng.exponential(beta * susceptible * infected / 763.0);
                let recovery: f64 = rng.exponential(gamma * infected);
                time += infection.min(recovery);
                if time > 1.0 {
                    return infected;
                }
                susceptible -= f64::from(infection < recovery);
                infected += if infection < recovery { 1.0 } else { -1.0 };
            }
        })
    });
}

#[test]
fn the_toys_follow_their_definitions() {
    assert_same_law(&generated(Kind::TwoMoons, 2), &[-0.5, 0.2], |rng| {
        let angle = rng.uniform(-0.5, 0.5) * std::f64::consts::PI;
        let radius = rng.normal(0.1, 0.01);
        let shift = [0.25 - 0.3 / 2_f64.sqrt(), 0.7 / 2_f64.sqrt()];
        format!(
            "{},{}",
            radius * angle.cos() + shift[0],
            radius * angle.sin() + shift[1]
        )
    });
    assert_same_law(&generated(Kind::SpikeAndSlab, 2), &[1.0, -2.0], |rng| {
        let sd = [1.0, 0.1][rng.index(2)];
        format!("{},{}", rng.normal(1.0, sd), rng.normal(-2.0, sd))
    });
}

#[test]
fn gene_summaries_are_its_moments_over_the_observed_ones() {
    let problem = from_text(Kind::Gene, None, "0,2\n1,8\n").unwrap();
    let summaries = simulate::<1>(
        &problem,
        &[vec![2_f64.ln(), 2.0, 4.0, 0.0, 3_f64.ln() / 2.0]],
    );
    for (ours, expected) in summaries[0].iter().zip([2.0, 6.0 / 5.0, 3.0, 15.0 / 18.0]) {
        assert!((ours - expected).abs() < 1e-12, "{ours} for {expected}");
    }
}

#[test]
fn lane_width_and_instruction_set_do_not_change_the_bits() {
    let mut rng = Stream::new(3);
    for kind in Kind::ALL {
        let problem = Problem::generated(kind, None).unwrap();
        let thetas: Vec<_> = (0..240)
            .map(|_| problem.prior().sample(&mut rng).0)
            .collect();
        // A NaN, such as a summary left unset, would fail these comparisons too.
        let expected = simulate::<1>(&problem, &thetas);
        assert_eq!(simulate::<5>(&problem, &thetas), expected, "{kind:?}");
        for set in simd::InstructionSet::ALL {
            simd::limit(set);
            assert_eq!(
                simulate::<16>(&problem, &thetas),
                expected,
                "{kind:?} {set:?}"
            );
        }
    }
}
