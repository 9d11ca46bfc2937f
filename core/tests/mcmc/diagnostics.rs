//! The diagnostics against ArviZ, and against their definitions.

use agnesi::Stream;
use agnesi::diagnostics::{Diagnoser, Diagnostics, Running};
use proptest::prelude::*;

use crate::support::config;

/// Chains, draws, autocorrelation, the distance between chains, and a grid to round to (or 0 to cube).
type Series = (usize, usize, f64, f64, f64);

/// R-hat, bulk ESS, tail ESS and the mean's error, from ArviZ 0.23.4.
const ARVIZ: [(Series, [f64; 4]); 7] = [
    (
        (4, 1000, 0.0, 0.0, 0.0),
        [0.999554499, 4026.90684, 4010.59604, 0.000744273734],
    ),
    (
        (4, 1000, 0.9, 0.0, 0.0),
        [1.0149002, 286.1268, 618.27408, 0.0389980593],
    ),
    (
        (2, 600, -0.6, 0.0, 0.0),
        [0.999072083, 3695.0175, 1212.32923, 0.00219584049],
    ),
    (
        (4, 2000, 0.995, 0.0, 0.0),
        [1.08850567, 37.9247669, 93.6673015, 8.20737134],
    ),
    (
        (3, 500, 0.5, 0.3, 0.0),
        [1.30034556, 8.2347489, 59.679984, 0.106379034],
    ),
    (
        (4, 400, 0.7, 0.0, 0.25),
        [1.01118819, 333.719341, 584.328985, 0.0885501963],
    ),
    (
        (2, 8, 0.3, 0.0, 0.0),
        [0.949540796, 19.2659197, 19.2659197, 0.00536930124],
    ),
];

/// Uses a generator that is a line in any language.
fn generate((chains, draws, correlation, offset, grid): Series) -> Vec<f64> {
    let (mut state, mut values) = (1u64, Vec::new());
    for chain in 0..chains {
        let mut x = 0.0;
        for _ in 0..draws {
            state = state
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            x = correlation * x + ((state >> 11) as f64 / (1u64 << 53) as f64 - 0.5);
            let y = x + offset * chain as f64;
            values.push(if grid == 0.0 {
                y * y * y
            } else {
                (y / grid).floor()
            });
        }
    }
    values
}

fn diagnose(chains: usize, values: &[f64]) -> Diagnostics {
    let draws = values.len() / chains;
    let mut memory = vec![0.0; Diagnoser::memory_len(chains, draws)];
    Diagnoser::new(chains, draws, &mut memory)
        .unwrap()
        .diagnose(values)
        .unwrap()
}

#[test]
fn they_agree_with_arviz_on_fast_slow_tied_and_disagreeing_chains() {
    for (series, expected) in ARVIZ {
        let Diagnostics {
            rhat,
            ess_bulk,
            ess_tail,
            mcse_mean,
        } = diagnose(series.0, &generate(series));
        for (ours, theirs) in [rhat, ess_bulk, ess_tail, mcse_mean]
            .into_iter()
            .zip(expected)
        {
            assert!(
                (ours / theirs - 1.0).abs() < 1e-7,
                "{series:?}: {ours} against {theirs}"
            );
        }
    }
}

#[test]
fn rhat_sees_chains_that_differ_only_in_scale() {
    let mut values = vec![0.0; 4000];
    Stream::new(1).fill_normal(&mut values);
    assert!(diagnose(4, &values).rhat < 1.01);
    values[..1000].iter_mut().for_each(|value| *value *= 2.0);
    assert!(diagnose(4, &values).rhat > 1.03);
}

#[test]
fn constants_and_missing_values_give_no_rhat() {
    let constant = diagnose(2, &[0.1; 200]);
    assert!(constant.rhat.is_nan());
    assert_eq!((constant.ess(), constant.mcse_mean), (200.0, 0.0));
    assert!(diagnose(1, &[1.0, 2.0, f64::NAN, 3.0]).ess_bulk.is_nan());
    assert!(Diagnoser::new(1, 3, &mut [0.0; 100]).is_err());
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn an_increasing_function_changes_no_effective_size(seed: u64, chains in 1..5usize, draws in 4..300usize) {
        let mut values = vec![0.0f64; chains * draws];
        Stream::new(seed).fill_normal(&mut values);
        let stretched: Vec<_> = values.iter().map(|value| value.exp() - 1e3).collect();
        let (before, after) = (diagnose(chains, &values), diagnose(chains, &stretched));
        prop_assert_eq!((before.ess_bulk, before.ess_tail), (after.ess_bulk, after.ess_tail));
    }

    #[test]
    fn running_figures_match_two_passes(draws in prop::collection::vec([1e6..1e6 + 1.0f64, -5.0..5.0], 2..50)) {
        let mut memory = [f64::NAN; Running::<f64>::memory_len(2)];
        let mut running = Running::new(2, &mut memory).unwrap();
        draws.iter().for_each(|draw| running.push(draw));
        let count = draws.len() as f64;
        let mean = [0, 1].map(|i| draws.iter().map(|draw| draw[i]).sum::<f64>() / count);
        for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let scatter: f64 = draws.iter().map(|draw| (draw[i] - mean[i]) * (draw[j] - mean[j])).sum();
            prop_assert!((running.mean()[i] - mean[i]).abs() < 1e-8);
            prop_assert!((running.covariance(i, j) - scatter / (count - 1.0)).abs() < 1e-8);
        }
        let jumps: f64 = draws.windows(2).map(|w| (w[1][0] - w[0][0]).powi(2) + (w[1][1] - w[0][1]).powi(2)).sum();
        prop_assert!((running.mean_squared_jump() - jumps / (count - 1.0)).abs() < 1e-8);
    }
}
