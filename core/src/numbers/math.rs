//! Elementary functions with the same bits on every target.
//!
//! std's `exp` and `ln` differ between platforms, so a simulator that must repeat bit for bit calls
//! these, or `libm`. The ones here have no branches or tables, so a loop over them vectorises, and
//! they stay within 4 units in the last place of `libm`.
//!
//! Vectorising needs them inlined. On bare metal, where flash is scarce, the compiler decides.

use core::f64::consts::{LN_2, LOG2_E};

use super::real::Real;

/// ln 2 in two parts. The first is short enough for its product with any exponent to be exact.
const LN_2_HEAD: f64 = 45_426.0 / 65_536.0;
const LN_2_TAIL: f64 = 1.428_606_820_309_417_3e-6;

/// `sign^k / (first + step k)!` for each k.
const fn taylor<const N: usize>(first: u32, step: u32, sign: f64) -> [f64; N] {
    let mut terms = [0.0; N];
    let mut rest = terms.as_mut_slice();
    let (mut term, mut order, mut wanted) = (1.0, 0, first);
    while let [next, others @ ..] = rest {
        while order < wanted {
            order += 1;
            term /= order as f64;
        }
        *next = term;
        term *= sign;
        wanted += step;
        rest = others;
    }
    terms
}

/// The coefficients of a polynomial, which is cut to its first `F32` terms in single precision.
///
/// Those are stored as `f32`, or a build that does not unroll the sum would convert them each time.
struct Series<const F32: usize, const F64: usize>([f32; F32], [f64; F64]);

impl<const F32: usize, const F64: usize> Series<F32, F64> {
    const fn new(terms: [f64; F64]) -> Self {
        let mut single = [0.0; F32];
        let (mut to, mut from) = (single.as_mut_slice(), terms.as_slice());
        while let ([slot, slots @ ..], [term, others @ ..]) = (to, from) {
            *slot = *term as f32;
            (to, from) = (slots, others);
        }
        Self(single, terms)
    }

    #[inline(always)]
    fn at<T: Real>(&self, x: T) -> T {
        if T::BITS == 32 {
            horner(x, &self.0)
        } else {
            horner(x, &self.1)
        }
    }
}

#[inline(always)]
fn horner<T: Real>(x: T, terms: &[impl Copy + Into<f64>]) -> T {
    let Some((&constant, rest)) = terms.split_first() else {
        return T::ZERO;
    };
    // Odd and even powers in two chains, which halves the wait for a result.
    let mut terms = rest.iter().rev().map(|&term| T::of(term.into()));
    let (mut high, mut low) = (
        terms.next().unwrap_or(T::ZERO),
        terms.next().unwrap_or(T::ZERO),
    );
    let square = x * x;
    for term in terms {
        (high, low) = (low, high * square + term);
    }
    T::of(constant.into()) + (low * x + high * square)
}

/// `(e^x - 1) / x` near zero.
const EXP_M1: Series<7, 13> = Series::new(taylor(1, 1, 1.0));

/// The nearest integer, ties to even.
#[inline(always)]
pub fn round<T: Real>(x: T) -> T {
    // From here on a float has no fraction, so the sum rounds it away.
    let whole = T::ONE / T::EPSILON;
    let shift = if x < T::ZERO { -whole } else { whole };
    if x.abs() < whole {
        (x + shift) - shift
    } else {
        x
    }
}

/// The largest integer that is not above `x`.
#[inline]
pub fn floor<T: Real>(x: T) -> T {
    x.round_down()
}

/// The correctly rounded square root.
#[inline(always)]
pub fn sqrt<T: Real>(x: T) -> T {
    x.square_root()
}

/// `e^x`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn exp<T: Real>(x: T) -> T {
    let limit = T::of(1.2 * T::BIAS * LN_2);
    let x = x.at_least(-limit).at_most(limit);
    let shift = T::of(1.5) / T::EPSILON;
    let doublings = (x * T::of(LOG2_E) + shift) - shift;
    let rest = (x - doublings * T::of(LN_2_HEAD)) - doublings * T::of(LN_2_TAIL);
    let near_one = T::ONE + rest * EXP_M1.at(rest);
    // In two factors, so that the result can overflow or be subnormal while neither does.
    let half = (doublings * T::of(0.5) + shift) - shift;
    near_one * half.power_of_two() * (doublings - half).power_of_two()
}

/// The natural logarithm.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn ln<T: Real>(x: T) -> T {
    let subnormal = x < T::MIN_POSITIVE;
    let lifted = if subnormal {
        x * T::of(60.0).power_of_two()
    } else {
        x
    };
    let (mantissa, exponent) = lifted.split_exponent();
    let value = ln_of_parts(
        mantissa,
        if subnormal {
            exponent - T::of(60.0)
        } else {
            exponent
        },
    );
    let at_edge = if x < T::ZERO { T::NAN } else { x };
    let at_edge = if x == T::ZERO { -T::INFINITY } else { at_edge };
    if (x > T::ZERO) & (x < T::INFINITY) {
        value
    } else {
        at_edge
    }
}

/// [`ln`] for a number known to be positive, normal and finite.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn ln_of_normal<T: Real>(x: T) -> T {
    let (mantissa, exponent) = x.split_exponent();
    ln_of_parts(mantissa, exponent)
}

/// Uses ln m = 2 atanh((m - 1) / (m + 1)).
#[cfg_attr(not(target_os = "none"), inline(always))]
fn ln_of_parts<T: Real>(mantissa: T, exponent: T) -> T {
    const ATANH: Series<5, 10> = Series::new([
        2.0,
        2.0 / 3.0,
        2.0 / 5.0,
        2.0 / 7.0,
        2.0 / 9.0,
        2.0 / 11.0,
        2.0 / 13.0,
        2.0 / 15.0,
        2.0 / 17.0,
        2.0 / 19.0,
    ]);
    let ratio = (mantissa - T::ONE) / (mantissa + T::ONE);
    exponent * T::of(LN_2) + ratio * ATANH.at(ratio * ratio)
}

/// `ln(1 + x)`, accurate near zero.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn ln_1p<T: Real>(x: T) -> T {
    let sum = T::ONE + x;
    // The quotient undoes the rounding of the sum.
    let value = ln(sum) * (x / (sum - T::ONE));
    if (sum == T::ONE) | (x == T::INFINITY) {
        x
    } else {
        value
    }
}

/// `e^x - 1`, accurate near zero.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn exp_m1<T: Real>(x: T) -> T {
    let near_zero = x * EXP_M1.at(x);
    if x.abs() < T::of(LN_2 / 2.0) {
        near_zero
    } else {
        exp(x) - T::ONE
    }
}

/// `base^exponent` for a positive base. The error grows with the logarithm of the result.
#[inline(always)]
pub fn powf<T: Real>(base: T, exponent: T) -> T {
    exp(exponent * ln(base))
}

/// The inverse hyperbolic sine.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn asinh<T: Real>(x: T) -> T {
    let size = x.abs();
    let square = size * size;
    let excess = square / (T::ONE + sqrt(T::ONE + square));
    // Where the square overflows, the answer is ln(2 size) to the last place.
    let (excess, ln_factor) = if square < T::INFINITY {
        (excess, T::ZERO)
    } else {
        (T::ZERO, T::of(LN_2))
    };
    let value = ln_1p(size + excess) + ln_factor;
    if x < T::ZERO { -value } else { value }
}

/// `ln(e^a + e^b)`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn ln_add_exp<T: Real>(a: T, b: T) -> T {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    if low == -T::INFINITY {
        high
    } else {
        high + ln_1p(exp(low - high))
    }
}

/// The logarithm of the gamma function's magnitude.
#[inline]
pub fn ln_gamma<T: Real>(x: T) -> T {
    x.ln_gamma()
}
