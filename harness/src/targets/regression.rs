//! A linear regression with Student-t noise, on generated data with outliers.
//!
//! The parameters are ln ν, ln σ² and eight coefficients, with ν ~ Exponential(0.1),
//! σ² ~ InverseGamma(1, 1) and each coefficient N(0, 100).

use std::f64::consts::FRAC_1_SQRT_2;

use agnesi::{Lanes, Stream, linalg, math};

use super::{dot, sum_of_squares};

const COEFFICIENTS: [f64; 8] = [1.0, 2.0, -1.5, 0.5, 0.0, 3.0, -2.0, 1.0];

/// The data of the regression.
#[derive(Clone, Debug)]
pub struct Regression {
    /// Each row's predictors, of which the first is 1, and its response.
    pub rows: Vec<([f64; 8], f64)>,
}

impl Regression {
    /// 200 rows: predictors correlated 0.5, t(3) noise, and N(0, 400) added to every 20th response.
    pub fn generated() -> Self {
        let mut stream = Stream::new(200);
        let row = |number: usize| {
            let shared = stream.normal(0.0, FRAC_1_SQRT_2);
            let mut predictors = [1.0; 8];
            predictors[1..].fill_with(|| stream.normal(shared, FRAC_1_SQRT_2));
            let outlier = if number.is_multiple_of(20) {
                stream.normal(0.0, 20.0)
            } else {
                0.0
            };
            (
                predictors,
                linalg::dot(&predictors, &COEFFICIENTS) + stream.student_t(3.0) + outlier,
            )
        };
        Self {
            rows: (1..=200).map(row).collect(),
        }
    }

    #[inline(always)]
    pub(super) fn ln_density<const L: usize>(&self, x: &[[f64; L]]) -> Lanes<f64, L> {
        let (ln_nu, ln_variance, coefficients) = (Lanes(x[0]), Lanes(x[1]), &x[2..10]);
        let (nu, precision) = (ln_nu.exp(), (-ln_variance).exp());
        let per_square = precision / nu;
        let mut ln_terms = Lanes::ZERO;
        // One logarithm for ten rows. Their product overflows only where there is no mass.
        for rows in self.rows.chunks(10) {
            let mut product = Lanes::splat(1.0);
            for (predictors, response) in rows {
                let residual = dot(predictors, coefficients) - *response;
                product *= residual * residual * per_square + 1.0;
            }
            ln_terms += product.ln();
        }
        let ln_gammas = nu.map(|nu| math::ln_gamma(0.5 * (nu + 1.0)) - math::ln_gamma(0.5 * nu));
        let ln_likelihood = (ln_gammas - (ln_nu + ln_variance) * 0.5) * self.rows.len() as f64
            - (nu + 1.0) * 0.5 * ln_terms;
        let ln_prior =
            ln_nu - nu * 0.1 - ln_variance - precision - sum_of_squares(coefficients) / 200.0;
        ln_likelihood + ln_prior
    }
}
