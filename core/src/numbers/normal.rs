//! Standard normals in pairs, by the Box-Muller transform, which has no branch and so suits lanes.
//!
//! The work comes in three short steps, since a processor overlaps several pairs only if it is
//! given one step of each at a time.

use core::f64::consts::LN_2;

use super::lanes::{LANES, Lanes};
use super::real::Real;

/// A polynomial in x², highest power first, for each precision. Each interpolates its function at
/// Chebyshev's nodes, and is right to about the last place.
struct Even<const F32: usize>([f32; F32], [f64; 7]);

/// `-4 atanh(x) / x`, for |x| up to `(√2 - 1) / (√2 + 1)`.
const LOGARITHM: Even<3> = Even(
    [-0.825_898_2, -1.333_045_4, -4.000_000_5],
    [
        -0.336_753_199_413_609_76,
        -0.362_438_688_624_304_3,
        -0.444_468_690_950_358_1,
        -0.571_428_320_422_153_4,
        -0.800_000_001_234_832_3,
        -1.333_333_333_331_058_4,
        -4.000_000_000_000_001,
    ],
);

/// `sin(πx/2) / x`, for |x| up to 1/2.
const SINE: Even<4> = Even(
    [
        -0.004_602_149,
        0.079_680_22,
        -0.645_963_5,
        core::f32::consts::FRAC_PI_2,
    ],
    [
        5.633_933_781_537_854e-8,
        -3.598_643_352_982_31e-6,
        1.604_411_507_421_909e-4,
        -4.681_754_132_340_976e-3,
        0.079_692_626_246_043_01,
        -0.645_964_097_506_244_3,
        core::f64::consts::FRAC_PI_2,
    ],
);

/// `cos(πx/2)`, for |x| up to 1/2.
const COSINE: Even<4> = Even(
    [-0.020_408_158, 0.253_598_57, -1.233_697, 1.0],
    [
        4.655_296_187_486_762_3e-7,
        -2.520_013_526_428_479e-5,
        9.192_599_500_416_61e-4,
        -0.020_863_480_734_946_57,
        0.253_669_507_899_864_75,
        -1.233_700_550_136_151_3,
        1.0,
    ],
);

impl<const F32: usize> Even<F32> {
    #[inline(always)]
    fn at<T: Real, const L: usize>(&self, x: Lanes<T, L>) -> Lanes<T, L> {
        if T::BITS == 32 {
            horner(x * x, &self.0)
        } else {
            horner(x * x, &self.1)
        }
    }
}

#[inline(always)]
fn horner<T: Real, const L: usize>(x: Lanes<T, L>, terms: &[impl Copy + Into<f64>]) -> Lanes<T, L> {
    let mut terms = terms.iter().map(|&term| T::of(term.into()));
    let mut sum = Lanes::splat(terms.next().unwrap_or(T::ZERO));
    for term in terms {
        sum = sum * x + term;
    }
    sum
}

/// A pair of normals in each lane, part way from random bits.
#[derive(Clone, Copy)]
pub(super) struct Polar<T, const L: usize> {
    /// For a uniform draw `m 2^e`, these are `(m - 1) / (m + 1)` and e. The second step puts the
    /// radius in place of the first.
    radial: [Lanes<T, L>; 2],
    /// In quarter turns, between -1/2 and 1/2.
    angle: Lanes<T, L>,
    /// Two bits that reflect this quarter of the circle onto the other three.
    quarter: [u32; L],
}

impl<T: Real, const L: usize> Polar<T, L> {
    pub const EMPTY: Self = Self {
        radial: [Lanes::ZERO; 2],
        angle: Lanes::ZERO,
        quarter: [0; L],
    };

    /// The words for one pair: two, or in single precision one, whose low half is the angle.
    #[inline(always)]
    pub fn words<W: Copy>(mut next: impl FnMut() -> W) -> (W, W) {
        let radial = next();
        (radial, if T::BITS == 32 { radial } else { next() })
    }

    /// The first step.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline)]
    pub fn new((radial, mut angular): ([u64; L], [u64; L])) -> Self {
        let mut quarter = [0; L];
        for (quarter, word) in quarter.iter_mut().zip(&mut angular) {
            *quarter = *word as u32;
            *word <<= 64 - T::BITS;
        }
        let unit = Lanes::<T, L>::open_unit(radial);
        let mantissa = unit.map(|unit| unit.split_exponent().0);
        let exponent = unit.map(|unit| unit.split_exponent().1);
        Self {
            radial: [(mantissa - T::ONE) / (mantissa + T::ONE), exponent],
            angle: Lanes::open_unit(angular) - T::of(0.5),
            quarter,
        }
    }

    /// The second step.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline)]
    pub fn find_radius(&mut self) {
        let [ratio, exponent] = &mut self.radial;
        let square = *exponent * T::of(-2.0 * LN_2) + *ratio * LOGARITHM.at(*ratio);
        *ratio = if T::BITS == 32 {
            heron_root(square)
        } else {
            square.sqrt()
        };
    }

    /// The last step. Neither normal is ever zero.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline)]
    pub fn normals(&self) -> [Lanes<T, L>; 2] {
        let (mut first, mut second) = (COSINE.at(self.angle), self.angle * SINE.at(self.angle));
        for ((x, y), &quarter) in first.0.iter_mut().zip(&mut second.0).zip(&self.quarter) {
            (*x, *y) = reflect::<T, L>(*x, *y, quarter);
        }
        let [radius, _] = self.radial;
        [first * radius, second * radius]
    }

    /// Both later steps.
    #[inline(always)]
    pub fn finish(mut self) -> [Lanes<T, L>; 2] {
        self.find_radius();
        self.normals()
    }
}

/// Negates `x` if the lowest bit of `quarter` is set, then swaps the two if the next one is.
#[inline(always)]
fn reflect<T: Real, const L: usize>(x: T, y: T, quarter: u32) -> (T, T) {
    if L == 1 && LANES > 1 {
        // A desktop processor would branch on the choices below, and guess wrong half the time.
        let x = x.to_word() ^ (u64::from(quarter & 1) << (T::BITS - 1));
        let change = (x ^ y.to_word()) * u64::from(quarter >> 1 & 1);
        return (T::from_word(x ^ change), T::from_word(y.to_word() ^ change));
    }
    let x = if quarter & 1 == 0 { x } else { -x };
    if quarter & 2 == 0 { (x, y) } else { (y, x) }
}

/// The square root of a positive normal `f32`, to 3 parts in 1e7, by two of Heron's steps.
///
/// Without `std`, safe Rust cannot reach a microcontroller's square root instruction, and the
/// correctly rounded one in software costs as much as a third of the whole pair.
#[inline(always)]
fn heron_root<T: Real, const L: usize>(square: Lanes<T, L>) -> Lanes<T, L> {
    // Halving the bits halves the exponent, which is right to 3.5%.
    let guess = square.map(|x| T::from_word((((x.to_word() as u32) >> 1) + 0x1fbb_4f2e).into()));
    let twice = guess + square / guess;
    twice * T::of(0.25) + square / twice
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest error of a normal, over the radius, against the transform done with `libm`.
    fn worst_error<T: Real>() -> f64 {
        let mut rng = crate::Stream::new(1);
        let errors = (0..100_000).map(|index| {
            // Shifts reach the far tail, and their complements the centre.
            let word = rng.word() >> (index % 60);
            let radial = if index % 7 < 3 { !word } else { word };
            let polar = Polar::<T, 1>::new(([radial], [rng.word() & !3]));
            let radius = libm::sqrt(-2.0 * libm::log(T::open_unit(radial).to_f64()));
            let (sine, cosine) =
                libm::sincos(polar.angle.get(0).to_f64() * core::f64::consts::FRAC_PI_2);
            let [x, y] = polar.finish().map(|normal| normal.get(0).to_f64() / radius);
            (x - cosine).abs().max((y - sine).abs())
        });
        errors.fold(0.0, f64::max)
    }

    #[test]
    fn normals_are_right_to_a_few_units_in_the_last_place() {
        assert!(worst_error::<f32>() < 5.0 * f64::from(f32::EPSILON));
        assert!(worst_error::<f64>() < 5.0 * f64::EPSILON);
    }
}
