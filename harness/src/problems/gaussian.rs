//! Vectors from N(θ, I), summarised by their mean; and the same with |θ₁| for θ₁.

use agnesi::{Lanes, Stream, Streams, math};

use super::data::Data;
use super::recipe::{Definition, Recipe, Shape, Simulator, numbered};

const ROWS: usize = 50;

pub(super) const RECIPE: Recipe = Recipe {
    name: "gaussian",
    description: "the mean of normal vectors; the answer is known exactly",
    shape: Shape::Vectors,
    least_dim: 1,
    budget: 2_000_000,
    generate: |dim, rng| Data::generate(ROWS, dim, |_| rng.standard_normal()),
    define: |_, data| Ok(define(data, false)),
};

pub(super) const BIMODAL: Recipe = Recipe {
    name: "bimodal",
    description: "the mean of normal vectors, with the sign of the first lost",
    generate: |dim, rng| {
        Data::generate(ROWS, dim, |j| {
            rng.normal(if j == 0 { 3.0 } else { 0.0 }, 1.0)
        })
    },
    define: |_, data| Ok(define(data, true)),
    ..RECIPE
};

#[derive(Clone, Debug)]
pub(super) struct Gaussian {
    standard_error: f64,
    hides_sign: bool,
}

fn define(data: &Data, hides_sign: bool) -> Definition {
    let standard_error = 1.0 / math::sqrt(data.rows() as f64);
    Definition {
        parameters: numbered("theta", vec![[-10.0, 10.0]; data.columns]).collect(),
        summaries: numbered("mean", data.means()).collect(),
        simulator: Simulator::Gaussian(Gaussian {
            standard_error,
            hides_sign,
        }),
    }
}

impl Gaussian {
    /// Draws the mean from its own law, with no need for the vectors.
    #[inline(always)]
    pub fn simulate<const L: usize>(
        &self,
        theta: &[Lanes<f64, L>],
        rng: &mut Streams<L>,
        means: &mut [Lanes<f64, L>],
    ) {
        rng.fill_normal(means);
        let first = if self.hides_sign {
            theta[0].abs()
        } else {
            theta[0]
        };
        means[0] = first + means[0] * self.standard_error;
        for (mean, &centre) in means.iter_mut().zip(theta).skip(1) {
            *mean = centre + *mean * self.standard_error;
        }
    }

    /// Draws the noise and solves for θ.
    pub fn invert(&self, means: &[f64], rng: &mut Stream) -> Option<Vec<f64>> {
        let mut theta: Vec<f64> = means
            .iter()
            .map(|&mean| rng.normal(mean, self.standard_error))
            .collect();
        if self.hides_sign {
            if theta[0] < 0.0 {
                return None;
            }
            theta[0] = theta[0].copysign(rng.uniform(-1.0, 1.0));
        }
        Some(theta)
    }
}
