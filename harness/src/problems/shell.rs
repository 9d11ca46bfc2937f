//! Lengths |θ + 0.3 e| with e from N(0, I), summarised by their mean and standard deviation.

use agnesi::{Lanes, Stream, Streams, linalg, math};
use anyhow::{Result, bail, ensure};

use super::data::Data;
use super::grid::Grid;
use super::recipe::{Attempt, Definition, LnLikelihood, Recipe, Shape, Simulator, numbered};
use crate::metrics::unit_vector;

const NOISE: f64 = 0.3;
const BOUND: f64 = 10.0;

pub(super) const RECIPE: Recipe = Recipe {
    name: "shell",
    description: "a vector of which only the length is seen; the posterior is a thin sphere",
    shape: Shape::Scalars,
    least_dim: 1,
    budget: 1_000_000,
    generate,
    define,
};

#[derive(Clone, Debug)]
pub(super) struct Shell {
    rows: usize,
}

fn generate(dim: usize, rng: &mut Stream) -> Data {
    let coordinate = 3.0 / math::sqrt(dim as f64);
    Data::generate(100, 1, |_| {
        let point: Vec<f64> = (0..dim).map(|_| rng.normal(coordinate, NOISE)).collect();
        math::sqrt(linalg::dot(&point, &point))
    })
}

fn define(dim: usize, data: &Data) -> Result<Definition> {
    if let Some(culprit) = data.first_failing(|length| length >= 0.0) {
        bail!("{culprit}, but a length cannot be negative");
    }
    Ok(Definition {
        parameters: numbered("theta", vec![[-BOUND, BOUND]; dim]).collect(),
        summaries: vec![
            ("mean".into(), data.means()[0]),
            ("sd".into(), math::sqrt(data.variances()[0])),
        ],
        simulator: Simulator::Shell(Shell { rows: data.rows() }),
    })
}

impl Shell {
    /// The noise is one normal along θ and a chi-square across it, whatever the dimension.
    #[inline(always)]
    pub fn simulate<const L: usize>(
        &self,
        theta: &[Lanes<f64, L>],
        rng: &mut Streams<L>,
        summaries: &mut [Lanes<f64, L>],
    ) {
        const BLOCK: usize = 20;
        let mut radius = Lanes::ZERO;
        for &x in theta {
            radius += x * x;
        }
        let radius = radius.sqrt();
        let (mut along, mut across) = ([Lanes::ZERO; BLOCK], [Lanes::ZERO; BLOCK]);
        // Sums of length minus radius, so that the variance loses no digits far from the origin.
        let (mut sum, mut squares) = (Lanes::ZERO, Lanes::ZERO);
        for done in (0..self.rows).step_by(BLOCK) {
            let count = BLOCK.min(self.rows - done);
            rng.fill_normal(&mut along[..count]);
            if theta.len() > 1 {
                rng.fill_chi_square((theta.len() - 1) as f64, &mut across[..count]);
            }
            for (&along, &across) in along[..count].iter().zip(&across) {
                let reach = radius + along * NOISE;
                let excess = (reach * reach + across * (NOISE * NOISE)).sqrt() - radius;
                sum += excess;
                squares += excess * excess;
            }
        }
        let rows = self.rows as f64;
        summaries[0] = radius + sum / rows;
        summaries[1] = ((squares - sum * sum / rows) / (rows - 1.0)).sqrt();
    }
}

/// A squared length over the noise's variance is noncentral chi-square.
pub(super) fn ln_likelihood(dim: usize, data: &Data) -> LnLikelihood {
    let lengths = data.values.clone();
    Box::new(move |theta| {
        let centrality = linalg::dot(theta, theta) / (2.0 * NOISE * NOISE);
        let term = |y: &f64| {
            ln_bessel_series(dim as f64 / 2.0, centrality * y * y / (2.0 * NOISE * NOISE))
                - centrality
        };
        lengths.iter().map(term).sum()
    })
}

/// The radius from a grid, times a uniform direction.
pub(super) fn posterior(dim: usize, data: &Data) -> Result<Attempt<'static>> {
    let d = dim as f64;
    let longest = data.values.iter().copied().fold(0.0, f64::max);
    ensure!(
        longest < 2.0 * BOUND * math::sqrt(d),
        "a length of {longest} is far outside the prior"
    );
    let ln_likelihood = ln_likelihood(dim, data);
    let radius = Grid::new(0.0, longest + 10.0 * NOISE, |r| {
        (d - 1.0) * math::ln(r) + ln_likelihood(&[r])
    });
    Ok(Box::new(move |rng| {
        let mut theta = unit_vector(dim, rng);
        linalg::scale(&mut theta, radius.draw(rng));
        Some(theta)
    }))
}

/// ln ₀F₁(; b; z): the modified Bessel function of order b − 1 at 2√z, without its leading power.
fn ln_bessel_series(b: f64, z: f64) -> f64 {
    let (mut term, mut sum, mut ln_scale, mut k) = (1.0, 1.0, 0.0, 0.0);
    while term > sum * f64::EPSILON {
        term *= z / ((b + k) * (k + 1.0));
        sum += term;
        k += 1.0;
        if sum > 1e200 {
            ln_scale += math::ln(sum);
            (term, sum) = (term / sum, 1.0);
        }
    }
    ln_scale + math::ln(sum)
}
