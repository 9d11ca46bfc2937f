//! The effective number of contributors (ENC) to an importance weight.

use agnesi::abc::Kernel;
use agnesi::{LANES, Lanes, simd};

use super::Sample;

/// The terms `wⱼ K(point − parentⱼ)` whose sum is the denominator of each point's weight.
///
/// When a few terms make up most of a sum, that weight is noisy.
#[derive(Clone, Debug)]
pub struct Contributions {
    parents: usize,
    /// For each point, the sum of its terms and the sum of their squares.
    sums: Vec<(f64, f64)>,
}

impl Contributions {
    /// For a kernel with scale matrix `inflation` × I, so whiten other samples first. O(n m d).
    ///
    /// # Panics
    /// If the samples differ in dimension.
    pub fn new(points: &Sample, parents: &Sample, kernel: Kernel<f64>, inflation: f64) -> Self {
        assert_eq!(
            points.dim(),
            parents.dim(),
            "the samples differ in dimension"
        );
        let degrees = match kernel {
            Kernel::Normal => None,
            Kernel::Cauchy => Some(1.0),
            Kernel::StudentT(degrees) => Some(degrees),
        };
        let points: Vec<&[f64]> = points.iter().map(|(point, _)| point).collect();
        let mut sums = Vec::with_capacity(points.len());
        for group in points.chunks(LANES) {
            let mut coordinates = vec![Lanes([0.0; LANES]); parents.dim()];
            for (lane, point) in group.iter().enumerate() {
                coordinates
                    .iter_mut()
                    .zip(*point)
                    .for_each(|(lanes, &x)| lanes.set(lane, x));
            }
            let [terms, squares] = simd::run(
                #[inline(always)]
                || sum_terms(&coordinates, parents, degrees, inflation),
            );
            sums.extend(terms.0.into_iter().zip(squares.0).take(group.len()));
        }
        Self {
            parents: parents.iter().len(),
            sums,
        }
    }

    /// The mean over points of (Σ terms)² / Σ terms².
    pub fn mean_contributors(&self) -> f64 {
        self.sums
            .iter()
            .map(|(sum, squares)| sum * sum / squares)
            .sum::<f64>()
            / self.sums.len() as f64
    }

    /// E\[term\]² / E\[term²\] over all pairs of a point and a parent.
    pub fn pooled_share(&self) -> f64 {
        let (sum, squares) = self
            .sums
            .iter()
            .fold((0.0, 0.0), |(a, b), (sum, squares)| (a + sum, b + squares));
        sum * sum / squares / (self.sums.len() * self.parents) as f64
    }

    /// Each point's importance weight under a flat prior, up to a constant.
    pub fn weights(&self) -> Vec<f64> {
        self.sums.iter().map(|(sum, _)| 1.0 / sum).collect()
    }
}

#[inline(always)]
fn sum_terms(
    points: &[Lanes<f64, LANES>],
    parents: &Sample,
    degrees: Option<f64>,
    inflation: f64,
) -> [Lanes<f64, LANES>; 2] {
    let [mut sum, mut squares] = [Lanes::ZERO; 2];
    for (parent, weight) in parents.iter() {
        let mut distance = Lanes::ZERO;
        for (&x, &centre) in points.iter().zip(parent) {
            distance += (x - centre) * (x - centre);
        }
        let ln_kernel = match degrees {
            None => distance * (-0.5 / inflation),
            Some(nu) => {
                (distance * (1.0 / (nu * inflation)) + 1.0).ln()
                    * (-0.5 * (nu + points.len() as f64))
            }
        };
        let term = ln_kernel.exp() * weight;
        sum += term;
        squares += term * term;
    }
    [sum, squares]
}
