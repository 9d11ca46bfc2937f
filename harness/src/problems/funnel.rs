//! Vectors whose first component is N(θ₁, 9) and whose others are N(θⱼ, exp θ₁).
//!
//! The summaries are each component's sample mean and log sample variance.

use std::iter;

use agnesi::{Lanes, Stream, Streams, math};
use anyhow::{Result, bail};

use super::data::Data;
use super::grid::Grid;
use super::recipe::{Attempt, Definition, LnLikelihood, Recipe, Shape, Simulator, numbered};

const FIRST_VARIANCE: f64 = 9.0;
const FIRST_BOUND: f64 = 9.0;

pub(super) const RECIPE: Recipe = Recipe {
    name: "funnel",
    description: "normal vectors whose first mean sets the others' variance",
    shape: Shape::Vectors,
    least_dim: 1,
    budget: 2_000_000,
    generate,
    define,
};

#[derive(Clone, Debug)]
pub(super) struct Funnel {
    rows: f64,
}

fn generate(dim: usize, rng: &mut Stream) -> Data {
    const FIRST: f64 = -3.0;
    Data::generate(100, dim, |j| match j {
        0 => rng.normal(FIRST, math::sqrt(FIRST_VARIANCE)),
        _ => rng.normal(0.0, math::exp(FIRST / 2.0)),
    })
}

fn define(dim: usize, data: &Data) -> Result<Definition> {
    let variances = data.variances();
    if let Some(index) = variances.iter().position(|&variance| variance == 0.0) {
        bail!("column {} does not vary", index + 1);
    }
    let bounds = iter::once([-FIRST_BOUND, FIRST_BOUND]).chain(iter::repeat([-15.0, 15.0]));
    let ln_variances = numbered("ln_variance", variances.into_iter().map(math::ln));
    Ok(Definition {
        parameters: numbered("theta", bounds.take(dim)).collect(),
        summaries: numbered("mean", data.means()).chain(ln_variances).collect(),
        simulator: Simulator::Funnel(Funnel {
            rows: data.rows() as f64,
        }),
    })
}

impl Funnel {
    /// A normal sample's mean and variance are independent, normal and chi-square.
    #[inline(always)]
    pub fn simulate<const L: usize>(
        &self,
        theta: &[Lanes<f64, L>],
        rng: &mut Streams<L>,
        summaries: &mut [Lanes<f64, L>],
    ) {
        let (means, ln_variances) = summaries.split_at_mut(theta.len());
        rng.fill_normal(means);
        rng.fill_chi_square(self.rows - 1.0, ln_variances);
        let first = (
            Lanes::splat(math::sqrt(FIRST_VARIANCE)),
            Lanes::splat(math::ln(FIRST_VARIANCE)),
        );
        let others = ((theta[0] * 0.5).exp(), theta[0]);
        let (shrinkage, per_degree) = (1.0 / math::sqrt(self.rows), 1.0 / (self.rows - 1.0));
        for (j, (mean, ln_variance)) in means.iter_mut().zip(ln_variances).enumerate() {
            let &(sd, ln_scale) = if j == 0 { &first } else { &others };
            *mean = theta[j] + *mean * sd * shrinkage;
            *ln_variance = ln_scale + (*ln_variance * per_degree).ln();
        }
    }
}

pub(super) fn ln_likelihood(data: &Data) -> LnLikelihood {
    let (rows, means) = (data.rows() as f64, data.means());
    let others = (data.columns - 1) as f64;
    let scatter = (rows - 1.0) * data.variances()[1..].iter().sum::<f64>();
    Box::new(move |theta| {
        let mut misses = theta
            .iter()
            .zip(&means)
            .map(|(x, mean)| rows * (x - mean) * (x - mean));
        let first = misses.next().unwrap_or(0.0) / FIRST_VARIANCE;
        -0.5 * (first
            + rows * others * theta[0]
            + math::exp(-theta[0]) * (scatter + misses.sum::<f64>()))
    })
}

/// θ₁ from its marginal on a grid, then the others from their normal conditionals.
pub(super) fn posterior(data: &Data) -> Attempt<'static> {
    let (rows, means) = (data.rows() as f64, data.means());
    let ln_likelihood = ln_likelihood(data);
    let marginal = Grid::new(-FIRST_BOUND, FIRST_BOUND, |first| {
        // Each of the others integrates to its peak times its conditional standard deviation.
        ln_likelihood(&[&[first], &means[1..]].concat()) + (data.columns - 1) as f64 * first / 2.0
    });
    Box::new(move |rng| {
        let first = marginal.draw(rng);
        let sd = math::sqrt(math::exp(first) / rows);
        Some(
            iter::once(first)
                .chain(means[1..].iter().map(|&mean| rng.normal(mean, sd)))
                .collect(),
        )
    })
}
