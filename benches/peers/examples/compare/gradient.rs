//! Hand-written gradients for nuts-rs, laid out so that the compiler vectorises them.

use std::collections::HashMap;
use std::fmt;

use agnesi::{linalg, math};
use agnesi_harness::targets::{Builtin, Elliptical, Kind, Regression};
use anyhow::{Result, bail, ensure};
use nuts_rs::{CpuLogpFunc, CpuMathError, HasDims, LogpError};
use statrs::function::gamma::digamma;

#[derive(Clone)]
pub struct Differentiable {
    pub dim: usize,
    law: Law,
    scratch: Vec<f64>,
}

#[derive(Clone)]
enum Law {
    Gaussian,
    CorrelatedT {
        nu: f64,
        centre: Vec<f64>,
        precision: Vec<Vec<f64>>,
    },
    ProductT {
        nu: f64,
    },
    Skewed,
    Banana,
    Regression {
        data: Regression,
        columns: Vec<Vec<f64>>,
    },
}

/// The whitening matrix with its zeros.
pub fn square(law: &Elliptical) -> Option<Vec<Vec<f64>>> {
    let pad = |row: &[f64]| [row, &vec![0.0; law.offset.len() - row.len()]].concat();
    Some(linalg::rows(law.whitening.as_ref()?).map(pad).collect())
}

pub fn columns(data: &Regression) -> Vec<Vec<f64>> {
    (0..8)
        .map(|column| data.rows.iter().map(|row| row.0[column]).collect())
        .collect()
}

impl Differentiable {
    /// Checks the value and the gradient against the built-in density.
    pub fn new(target: &Builtin) -> Result<Self> {
        let (dim, nu) = (target.dim(), target.nu().unwrap_or(f64::INFINITY));
        let law = match (target.kind(), target.elliptical()) {
            (Kind::Gaussian, _) => Law::Gaussian,
            (
                Kind::CorrelatedT,
                Some(
                    law @ Elliptical {
                        whitening: Some(whitening),
                        ..
                    },
                ),
            ) => {
                let (mut centre, mut precision) = (law.offset.clone(), vec![vec![0.0; dim]; dim]);
                linalg::solve(whitening, &mut centre);
                for row in linalg::rows(whitening) {
                    precision
                        .iter_mut()
                        .zip(row)
                        .for_each(|(sum, &entry)| linalg::add_scaled(sum, entry, row));
                }
                Law::CorrelatedT {
                    nu: law.nu,
                    centre,
                    precision,
                }
            }
            (Kind::ProductT, _) => Law::ProductT { nu },
            (Kind::Skewed, _) => Law::Skewed,
            (Kind::Banana, _) => Law::Banana,
            (Kind::RobustRegression, _) => {
                let data = Regression::generated();
                Law::Regression {
                    columns: columns(&data),
                    data,
                }
            }
            (kind, _) => bail!("{} has no gradient here", kind.name()),
        };
        let mut density = Self {
            dim,
            law,
            scratch: vec![0.0; 200],
        };
        let (point, mut gradient): (Vec<f64>, _) =
            ((0..dim).map(|i| (i as f64).sin()).collect(), vec![0.0; dim]);
        let value = density.logp(&point, &mut gradient)?;
        ensure!(
            (value / target.ln_density_at(&point) - 1.0).abs() < 1e-9,
            "the densities differ"
        );
        for (index, slope) in gradient.iter().enumerate() {
            let at = |step: f64| {
                let mut moved = point.clone();
                moved[index] += step;
                target.ln_density_at(&moved)
            };
            ensure!(
                ((at(1e-5) - at(-1e-5)) / 2e-5 - slope).abs() < 1e-5 * (1.0 + slope.abs()),
                "the gradient is wrong"
            );
        }
        Ok(density)
    }
}

fn regression(
    data: &Regression,
    columns: &[Vec<f64>],
    x: &[f64],
    gradient: &mut [f64],
    residuals: &mut [f64],
) -> f64 {
    let (nu, precision, count) = (x[0].exp(), (-x[1]).exp(), data.rows.len() as f64);
    residuals
        .iter_mut()
        .zip(&data.rows)
        .for_each(|(residual, row)| *residual = row.1);
    for (column, &beta) in columns.iter().zip(&x[2..]) {
        linalg::add_scaled(residuals, -beta, column);
    }
    // The same saving of logarithms as in the built-in density. Each residual becomes its pull.
    let (per_square, mut products, mut shrinks) = (precision / nu, [1.0; 8], [0.0; 8]);
    for residuals in residuals.as_chunks_mut::<8>().0 {
        for ((residual, product), shrinks) in
            residuals.iter_mut().zip(&mut products).zip(&mut shrinks)
        {
            let term = 1.0 + *residual * *residual * per_square;
            let shrink = 1.0 / term;
            *product *= term;
            *shrinks += shrink;
            *residual *= shrink * per_square * (nu + 1.0);
        }
    }
    let mut by_beta = [0.0; 8];
    for ((predictors, _), &pull) in data.rows.iter().zip(&*residuals) {
        linalg::add_scaled(&mut by_beta, pull, predictors);
    }
    for ((slope, by_beta), beta) in gradient[2..].iter_mut().zip(by_beta).zip(&x[2..]) {
        *slope = by_beta - beta / 100.0;
    }
    let ln_terms: f64 = products.iter().map(|product| product.ln()).sum();
    let by_scale = 0.5 * ((nu + 1.0) * (count - shrinks.iter().sum::<f64>()) - count);
    gradient[0] = 0.5 * nu * (count * (digamma(0.5 * (nu + 1.0)) - digamma(0.5 * nu)) - ln_terms)
        + by_scale
        + 1.0
        - 0.1 * nu;
    gradient[1] = by_scale - 1.0 + precision;
    let each = math::ln_gamma(0.5 * (nu + 1.0)) - math::ln_gamma(0.5 * nu) - 0.5 * (x[0] + x[1]);
    count * each - 0.5 * (nu + 1.0) * ln_terms + x[0]
        - 0.1 * nu
        - x[1]
        - precision
        - linalg::dot(&x[2..], &x[2..]) / 200.0
}

impl CpuLogpFunc for Differentiable {
    type LogpError = Never;
    type ExpandedVector = Vec<f64>;
    type FlowParameters = ();

    fn dim(&self) -> usize {
        self.dim
    }

    fn logp(&mut self, x: &[f64], gradient: &mut [f64]) -> Result<f64, Never> {
        Ok(match &self.law {
            Law::Gaussian => {
                gradient
                    .iter_mut()
                    .zip(x)
                    .for_each(|(slope, x)| *slope = -x);
                -0.5 * linalg::dot(x, x)
            }
            Law::CorrelatedT {
                nu,
                centre,
                precision,
            } => {
                linalg::subtract(x, centre, &mut self.scratch);
                gradient.fill(0.0);
                for (row, &deviation) in precision.iter().zip(&self.scratch) {
                    linalg::add_scaled(gradient, deviation, row);
                }
                let (square, power) = (linalg::dot(gradient, &self.scratch), nu + x.len() as f64);
                linalg::scale(gradient, -power / (nu + square));
                -0.5 * power * (square / nu).ln_1p()
            }
            Law::ProductT { nu } => {
                gradient
                    .iter_mut()
                    .zip(x)
                    .for_each(|(slope, x)| *slope = -(nu + 1.0) * x / (nu + x * x));
                -0.5 * (nu + 1.0) * x.iter().map(|x| 1.0 + x * x / nu).product::<f64>().ln()
            }
            Law::Skewed => {
                gradient
                    .iter_mut()
                    .zip(x)
                    .for_each(|(slope, &x)| *slope = 2.0 - math::exp(x));
                gradient
                    .iter()
                    .zip(x)
                    .map(|(slope, x)| 2.0 * x + slope - 2.0)
                    .sum()
            }
            Law::Banana => {
                let pairs = gradient.as_chunks_mut().0.iter_mut().zip(x.as_chunks().0);
                let pair = |(slopes, &[a, b]): (&mut [f64; 2], &[f64; 2])| {
                    let off_ridge = b - a * a;
                    *slopes = [8.0 * a * off_ridge - a, -4.0 * off_ridge];
                    -0.5 * a * a - 2.0 * off_ridge * off_ridge
                };
                pairs.map(pair).sum()
            }
            Law::Regression { data, columns } => {
                regression(data, columns, x, gradient, &mut self.scratch)
            }
        })
    }

    fn expand_vector<R: nuts_rs::rand::Rng + ?Sized>(
        &mut self,
        _: &mut R,
        x: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(x.to_vec())
    }
}

impl HasDims for Differentiable {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), self.dim as u64)])
    }
}

/// These densities cannot fail.
#[derive(Debug)]
pub enum Never {}

impl fmt::Display for Never {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

impl std::error::Error for Never {}

impl LogpError for Never {
    fn is_recoverable(&self) -> bool {
        match *self {}
    }
}
