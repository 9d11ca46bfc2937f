//! Scalars from N(f(x), σ²), where f is Rosenbrock's function and σ = exp(λ) √(1 + f(x)).
//!
//! The summaries are the sample quantiles at 0.05, 0.10, .., 0.95.

use agnesi::{Lanes, Stream, Streams, linalg, math};
use anyhow::{Result, ensure};

use super::data::Data;
use super::metropolis::Walk;
use super::recipe::{Attempt, Definition, LnLikelihood, Recipe, Shape, Simulator, numbered};
use crate::metrics::Sample;

const POSITION_BOUND: f64 = 5.0;
const LAMBDA_BOUND: f64 = 3.0;

pub(super) const RECIPE: Recipe = Recipe {
    name: "banana",
    description: "a position in Rosenbrock's curved valley, and a noise level",
    shape: Shape::Scalars,
    least_dim: 2,
    budget: 2_000_000,
    // At the truth, x = (1, .., 1) and λ = 0, the data are standard normal.
    generate: |_, rng| Data::generate(50, 1, |_| rng.standard_normal()),
    define: |dim, data| Ok(define(dim, data)),
};

#[derive(Clone, Debug)]
pub(super) struct Banana {
    rows: usize,
    /// A sort whose comparisons do not depend on the values, so that all lanes sort at once.
    network: Vec<[usize; 2]>,
    /// For each quantile, the rank below it and how far it lies towards the next.
    places: Vec<(usize, f64)>,
}

fn define(dim: usize, data: &Data) -> Definition {
    let rows = data.rows();
    let percents = (5..100).step_by(5);
    let place = |percent: usize| {
        let hundredths = percent * (rows - 1);
        (hundredths / 100, (hundredths % 100) as f64 / 100.0)
    };
    let model = Banana {
        rows,
        network: sorting_network(rows),
        places: percents.clone().map(place).collect(),
    };
    let mut values: Vec<_> = data.values.iter().map(|&value| Lanes([value])).collect();
    let mut quantiles = vec![Lanes::ZERO; model.places.len()];
    model.quantiles(&mut values, &mut quantiles);

    let position = numbered("x", vec![[-POSITION_BOUND, POSITION_BOUND]; dim]);
    Definition {
        parameters: position
            .chain([("lambda".into(), [-LAMBDA_BOUND, LAMBDA_BOUND])])
            .collect(),
        summaries: percents
            .zip(quantiles)
            .map(|(percent, value)| (format!("q{percent:02}"), value.get(0)))
            .collect(),
        simulator: Simulator::Banana(model),
    }
}

impl Banana {
    #[inline(always)]
    pub fn simulate<const L: usize>(
        &self,
        theta: &[Lanes<f64, L>],
        rng: &mut Streams<L>,
        quantiles: &mut [Lanes<f64, L>],
    ) {
        let mut noise = vec![Lanes::ZERO; self.rows];
        rng.fill_normal(&mut noise);
        self.quantiles(&mut noise, quantiles);
        let (position, lambda) = theta.split_at(theta.len() - 1);
        let height = rosenbrock(position.iter().copied());
        let sd = lambda[0].exp() * (height + 1.0).sqrt();
        for quantile in quantiles {
            *quantile = height + sd * *quantile;
        }
    }

    #[inline(always)]
    fn quantiles<const L: usize>(
        &self,
        values: &mut [Lanes<f64, L>],
        quantiles: &mut [Lanes<f64, L>],
    ) {
        for &[low, high] in &self.network {
            let (a, b) = (values[low], values[high]);
            (values[low], values[high]) = (a.at_most(b), a.at_least(b));
        }
        for (quantile, &(rank, part)) in quantiles.iter_mut().zip(&self.places) {
            *quantile = values[rank] + (values[rank + 1] - values[rank]) * part;
        }
    }
}

#[inline(always)]
fn rosenbrock<const L: usize>(
    position: impl Iterator<Item = Lanes<f64, L>> + Clone,
) -> Lanes<f64, L> {
    let mut sum = Lanes::ZERO;
    for (x, next) in position.clone().zip(position.skip(1)) {
        let (across, along) = (next - x * x, x - 1.0);
        sum += across * across * 100.0 + along * along;
    }
    sum
}

/// The compare-and-swap steps of Batcher's (1968) odd-even merge sort.
fn sorting_network(len: usize) -> Vec<[usize; 2]> {
    let mut steps = Vec::new();
    for level in 0..len.next_power_of_two().ilog2() {
        let run = 1 << level;
        for gap in (0..=level).rev().map(|power| 1 << power) {
            for start in (gap % run..len).step_by(2 * gap) {
                let pairs = (start..start + gap).map(|low| [low, low + gap]);
                steps.extend(
                    pairs.filter(|&[low, high]| high < len && low / (2 * run) == high / (2 * run)),
                );
            }
        }
    }
    steps
}

pub(super) fn ln_likelihood(dim: usize, data: &Data) -> LnLikelihood {
    let (rows, mean) = (data.rows() as f64, data.means()[0]);
    let variance = data.variances()[0] * (rows - 1.0) / rows;
    Box::new(move |theta| {
        let height = rosenbrock(theta[..dim].iter().map(|&x| Lanes([x]))).get(0);
        let noise = math::exp(2.0 * theta[dim]) * (1.0 + height);
        -rows / 2.0 * (math::ln(noise) + (variance + (mean - height) * (mean - height)) / noise)
    })
}

/// A long random-walk Metropolis chain, thinned.
pub(super) fn posterior(dim: usize, data: &Data, rng: &mut Stream) -> Result<Attempt<'static>> {
    const WARM_UP_ROUNDS: usize = 8;
    const STATES_A_ROUND: usize = 5000;

    let mean = data.means()[0];
    // Higher up, the posterior is a thin shell around the valley, and reaches a second valley.
    ensure!(
        mean < 1.0,
        "the reference chain needs data with a mean below 1, not {mean}"
    );
    let ln_likelihood = ln_likelihood(dim, data);
    let ln_density = move |theta: &[f64]| {
        let inside =
            theta[dim].abs() <= LAMBDA_BOUND && theta.iter().all(|x| x.abs() <= POSITION_BOUND);
        if inside {
            ln_likelihood(theta)
        } else {
            f64::NEG_INFINITY
        }
    };

    let mut walk = Walk::new([vec![1.0; dim], vec![0.0]].concat(), ln_density);
    let thinning = (14 * dim * dim).max(250);
    for _ in 0..WARM_UP_ROUNDS {
        let states = (0..STATES_A_ROUND).flat_map(|_| walk.advance(thinning / 64, rng));
        let mut factor = Sample::new(dim + 1, states.collect()).covariance();
        ensure!(
            linalg::cholesky(&mut factor),
            "the reference chain did not move"
        );
        walk.factor = factor;
    }
    Ok(Box::new(move |rng| Some(walk.advance(thinning, rng))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_network_sorts_any_length(mut values in prop::collection::vec(0..50, 1..130)) {
            for [low, high] in super::sorting_network(values.len()) {
                if values[low] > values[high] {
                    values.swap(low, high);
                }
            }
            prop_assert!(values.is_sorted());
        }
    }
}
