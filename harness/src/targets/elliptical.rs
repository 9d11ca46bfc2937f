//! Normal and multivariate t laws.

use agnesi::{Lanes, Stream, linalg, math};

use super::{dot, sum_of_squares};

/// A law whose density depends only on the radius `|whitening x - offset|`.
#[derive(Clone, Debug)]
pub struct Elliptical {
    /// The degrees of freedom, which are infinite for a normal law.
    pub nu: f64,
    /// The inverse of the Cholesky factor of the scale matrix, as a triangle. None for the identity.
    pub whitening: Option<Vec<f64>>,
    /// The whitened centre.
    pub offset: Vec<f64>,
}

impl Elliptical {
    pub(super) fn standard(dim: usize, nu: f64) -> Self {
        Self {
            nu,
            whitening: None,
            offset: vec![0.0; dim],
        }
    }

    /// A fixed random rotation of scales from 0.1 to 10, with a centre drawn from N(0, 100 I).
    pub(super) fn correlated(dim: usize, nu: f64) -> Self {
        let mut stream = Stream::new(dim as u64);
        let mut axes: Vec<Vec<f64>> = Vec::new();
        let mut scale = vec![0.0; linalg::triangle_len(dim)];
        for index in 0..dim {
            let mut axis = vec![0.0; dim];
            stream.fill_normal(&mut axis);
            for earlier in &axes {
                let overlap = linalg::dot(&axis, earlier);
                linalg::add_scaled(&mut axis, -overlap, earlier);
            }
            let length = math::sqrt(linalg::dot(&axis, &axis));
            linalg::scale(&mut axis, 1.0 / length);
            let variance = 0.01 * math::powf(1e4, index as f64 / (dim - 1).max(1) as f64);
            linalg::add_outer(&mut scale, variance, &axis);
            axes.push(axis);
        }
        Self::new(
            nu,
            (0..dim).map(|_| stream.normal(0.0, 10.0)).collect(),
            scale,
        )
    }

    fn new(nu: f64, mut centre: Vec<f64>, mut scale: Vec<f64>) -> Self {
        assert!(
            linalg::cholesky(&mut scale),
            "the scale matrix is positive definite"
        );
        let mut whitening = Vec::with_capacity(scale.len());
        for index in 0..centre.len() {
            let mut row = vec![0.0; index + 1];
            row[index] = 1.0;
            linalg::solve_transposed(&scale, &mut row);
            whitening.extend(row);
        }
        linalg::solve(&scale, &mut centre);
        Self {
            nu,
            whitening: Some(whitening),
            offset: centre,
        }
    }

    /// The whitened distance of a point from the centre.
    pub fn radius(&self, point: &[f64]) -> f64 {
        math::sqrt(self.squared_radius::<1>(point.as_chunks().0).get(0))
    }

    #[inline(always)]
    fn squared_radius<const L: usize>(&self, x: &[[f64; L]]) -> Lanes<f64, L> {
        let Some(whitening) = &self.whitening else {
            return sum_of_squares(x);
        };
        let mut sum = Lanes::ZERO;
        for (row, &offset) in linalg::rows(whitening).zip(&self.offset) {
            let whitened = dot(row, x) - offset;
            sum += whitened * whitened;
        }
        sum
    }

    #[inline(always)]
    pub(super) fn ln_density<const L: usize>(&self, x: &[[f64; L]]) -> Lanes<f64, L> {
        let square = self.squared_radius(x);
        if self.nu.is_finite() {
            (square / self.nu).ln_1p() * (-0.5 * (self.nu + x.len() as f64))
        } else {
            square * -0.5
        }
    }
}

/// Equal parts of ten assets, whose returns are t(5) with scales 0.011 to 0.020 and correlation 0.3.
#[derive(Clone, Copy, Debug)]
pub struct Portfolio;

impl Portfolio {
    const ASSETS: usize = 10;
    /// The 99% point of t(5).
    const QUANTILE: f64 = 3.364_930;

    fn scale(a: usize, b: usize) -> f64 {
        (if a == b { 1.0 } else { 0.3 }) * ((11 + a) * (11 + b)) as f64 * 1e-6
    }

    pub(super) fn returns() -> Elliptical {
        let scale = (0..Self::ASSETS).flat_map(|a| (0..=a).map(move |b| Self::scale(a, b)));
        Elliptical::new(5.0, vec![0.0; Self::ASSETS], scale.collect())
    }

    /// The loss that is exceeded with probability 1%.
    pub fn exact_value_at_risk() -> f64 {
        let entries =
            (0..Self::ASSETS).flat_map(|a| (0..Self::ASSETS).map(move |b| Self::scale(a, b)));
        Self::QUANTILE * math::sqrt(entries.sum::<f64>()) / Self::ASSETS as f64
    }

    /// The portfolio's loss for one draw of the returns.
    pub fn loss(returns: &[f64]) -> f64 {
        -returns.iter().sum::<f64>() / Self::ASSETS as f64
    }

    /// The loss that 1% of these draws exceed.
    pub fn value_at_risk<'a>(draws: impl Iterator<Item = &'a [f64]>) -> f64 {
        crate::output::quantile(&mut draws.map(Self::loss).collect::<Vec<_>>(), 0.99)
    }
}
