//! Weighted points and their moments.

use std::iter;

use agnesi::abc::Abc;
use agnesi::prior::Prior;
use agnesi::{Point, Stream, linalg, math, psis};

/// Points with weights that sum to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    dim: usize,
    rows: Vec<f64>,
    weights: Vec<f64>,
}

impl Sample {
    /// Equally weighted points, `dim` numbers each.
    ///
    /// # Panics
    /// If `rows` is empty or does not divide into points.
    pub fn new(dim: usize, rows: Vec<f64>) -> Self {
        let weights = vec![1.0; rows.len() / dim];
        Self::weighted(dim, rows, weights)
    }

    /// Points with weights on any scale.
    ///
    /// # Panics
    /// If there is not one weight for each point, or their sum is not positive.
    pub fn weighted(dim: usize, rows: Vec<f64>, mut weights: Vec<f64>) -> Self {
        assert_eq!(
            rows.len(),
            dim * weights.len(),
            "each point needs one weight"
        );
        let total: f64 = weights.iter().sum();
        assert!(total > 0.0, "a sample needs some weight");
        linalg::scale(&mut weights, 1.0 / total);
        Self { dim, rows, weights }
    }

    /// A run's present population.
    ///
    /// # Panics
    /// If its first generation has not finished.
    pub fn of_population<P, S>(abc: &Abc<'_, P, S>) -> Self
    where
        P: Prior<Point: Point<Real = f64>>,
        S: Point<Real = f64>,
    {
        let (mut dim, mut rows, mut weights) = (0, Vec::new(), Vec::new());
        for particle in abc.particles() {
            dim = particle.theta.as_ref().len();
            rows.extend_from_slice(particle.theta.as_ref());
            weights.push(particle.weight);
        }
        Self::weighted(dim, rows, weights)
    }

    /// The number of coordinates.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// Each point with its weight.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[f64], f64)> + Clone {
        self.rows.chunks(self.dim).zip(self.weights.iter().copied())
    }

    /// The one-dimensional sample of a function of the points.
    pub fn map(&self, f: impl Fn(&[f64]) -> f64) -> Self {
        Self {
            dim: 1,
            rows: self.rows.chunks(self.dim).map(f).collect(),
            weights: self.weights.clone(),
        }
    }

    /// Each point's distance from the origin.
    pub fn radii(&self) -> Self {
        self.map(|point| math::sqrt(linalg::dot(point, point)))
    }

    /// The effective sample size, (Σw)² / Σw².
    pub fn ess(&self) -> f64 {
        psis::effective_size(self.weights.iter().copied())
    }

    /// The mean of each coordinate.
    pub fn mean(&self) -> Vec<f64> {
        self.moments().0
    }

    /// The standard deviation of each coordinate.
    pub fn sd(&self) -> Vec<f64> {
        linalg::diagonal(&self.covariance())
            .map(math::sqrt)
            .collect()
    }

    /// The lower triangle of the covariance, row after row.
    pub fn covariance(&self) -> Vec<f64> {
        self.moments().1
    }

    fn moments(&self) -> (Vec<f64>, Vec<f64>) {
        let (mut mean, mut scratch) = (vec![0.0; self.dim], vec![0.0; self.dim]);
        let mut covariance = vec![0.0; linalg::triangle_len(self.dim)];
        let points = self.iter().map(|(point, weight)| (weight, point));
        linalg::moments(points, &mut mean, &mut covariance, &mut scratch);
        (mean, covariance)
    }

    /// `count` points by systematic resampling, which repeats as few as the weights allow.
    pub fn resample(&self, count: usize, rng: &mut Stream) -> Vec<&[f64]> {
        let mut picks = Vec::with_capacity(count);
        let mut reach: f64 = rng.unit();
        for (point, weight) in self.iter() {
            reach += weight * count as f64;
            picks.extend(iter::repeat_n(
                point,
                (reach as usize).min(count) - picks.len(),
            ));
        }
        picks
    }
}

/// How much wider than the reference a kernel of twice the sample's covariance is.
///
/// It is trace(R⁻¹ 2S) / p for covariances R and S, so a perfect sample scores 2. It is NaN if a
/// coordinate of the reference does not vary.
///
/// # Panics
/// If the samples differ in dimension.
pub fn overscale(sample: &Sample, reference: &Sample) -> f64 {
    assert_eq!(sample.dim, reference.dim, "the samples differ in dimension");
    let mut factor = reference.covariance();
    if !linalg::cholesky(&mut factor) {
        return f64::NAN;
    }
    let (mean, mut offset) = (sample.mean(), vec![0.0; sample.dim]);
    let whitened_squares = sample.iter().map(|(point, weight)| {
        linalg::subtract(point, &mean, &mut offset);
        linalg::solve(&factor, &mut offset);
        weight * linalg::dot(&offset, &offset)
    });
    2.0 * whitened_squares.sum::<f64>() / sample.dim as f64
}

/// A uniform direction.
pub(crate) fn unit_vector(dim: usize, rng: &mut Stream) -> Vec<f64> {
    let mut direction = vec![0.0; dim];
    rng.fill_normal(&mut direction);
    let length = math::sqrt(linalg::dot(&direction, &direction));
    linalg::scale(&mut direction, 1.0 / length);
    direction
}

pub(super) fn shuffle<T>(items: &mut [T], rng: &mut Stream) {
    for last in (1..items.len()).rev() {
        items.swap(last, rng.index(last + 1));
    }
}
