//! Log densities that are each hard in one way.

use agnesi::{Lanes, math};

use super::sum_of_squares;

/// Heavy tails that follow the axes.
#[inline(always)]
pub fn product<const L: usize>(x: &[[f64; L]], nu: f64) -> Lanes<f64, L> {
    let mut sum = Lanes::ZERO;
    for &x in x {
        sum += (Lanes(x) * Lanes(x) * (1.0 / nu)).ln_1p();
    }
    sum * (-0.5 * (nu + 1.0))
}

/// v ~ N(0, 9), and the others N(0, exp v).
#[inline(always)]
pub fn funnel<const L: usize>(x: &[[f64; L]]) -> Lanes<f64, L> {
    let (v, others) = (Lanes(x[0]), &x[1..]);
    (v * v / 9.0 + v * others.len() as f64 + sum_of_squares(others) * (-v).exp()) * -0.5
}

/// Pairs of a ~ N(0, 1) and b ~ N(a², 0.25).
#[inline(always)]
pub fn banana<const L: usize>(x: &[[f64; L]]) -> Lanes<f64, L> {
    let mut sum = Lanes::ZERO;
    for &[a, b] in x.as_chunks().0 {
        let square = Lanes(a) * Lanes(a);
        let off_ridge = Lanes(b) - square;
        sum -= square * 0.5 + off_ridge * off_ridge * 2.0;
    }
    sum
}

/// The logarithms of Gamma(2, 1) draws.
#[inline(always)]
pub fn skewed<const L: usize>(x: &[[f64; L]]) -> Lanes<f64, L> {
    let mut sum = Lanes::ZERO;
    for &x in x {
        sum += Lanes(x) * 2.0 - Lanes(x).exp();
    }
    sum
}

/// 0.3 N(-5 e₁, I) + 0.7 N(5 e₁, I).
#[inline(always)]
pub fn two_modes<const L: usize>(x: &[[f64; L]]) -> Lanes<f64, L> {
    let tilt = Lanes(x[0]).map(
        #[inline(always)]
        |x| math::ln_add_exp(math::ln(0.3) - 5.0 * x, math::ln(0.7) + 5.0 * x),
    );
    tilt - sum_of_squares(x) * 0.5
}
