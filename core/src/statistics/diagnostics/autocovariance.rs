//! The mean autocovariance of several centred series, one lag at a time.
//!
//! A chain that mixes well needs a few lags, and direct sums are then fastest. Past those, one
//! Fourier transform gives all the rest, so the worst case is O(n log n).

use core::f64::consts::TAU;

use crate::numbers::memory::{rows, take};
use crate::{Lanes, linalg, simd};

/// About where direct sums have cost as much as the transforms would.
const DIRECT_LAGS: usize = 128;

type Complex = [f64; 2];

pub struct Autocovariance<'a> {
    /// An even number of series, one after another.
    series: &'a [f64],
    len: usize,
    memory: &'a mut [f64],
    is_transformed: bool,
}

impl<'a> Autocovariance<'a> {
    pub const fn memory_len(len: usize) -> usize {
        4 * padded(len)
    }

    pub fn new(series: &'a [f64], len: usize, memory: &'a mut [f64]) -> Self {
        Self {
            series,
            len,
            memory,
            is_transformed: false,
        }
    }

    /// With the whole length as divisor, whatever the lag.
    pub fn at(&mut self, lag: usize) -> f64 {
        let count = self.series.len() as f64;
        if lag < DIRECT_LAGS {
            let lagged = |series: &[f64]| dot(series, series.get(lag..).unwrap_or_default());
            return rows(self.series, self.len).map(lagged).sum::<f64>() / count;
        }
        if !self.is_transformed {
            self.transform();
            self.is_transformed = true;
        }
        self.memory
            .get(2 * lag)
            .map_or(f64::NAN, |sum| sum / (count * padded(self.len) as f64))
    }

    /// Leaves the sums of products, times the padded length, as complex numbers at the memory's front.
    fn transform(&mut self) {
        let (size, memory) = (padded(self.len), &mut &mut *self.memory);
        let values: &mut [Complex] = take(memory, 2 * size).as_chunks_mut().0;
        let roots: &mut [Complex] = take(memory, size).as_chunks_mut().0;
        let powers = take(memory, size);
        for (index, root) in roots.iter_mut().enumerate() {
            let (sine, cosine) = libm::sincos(TAU * index as f64 / size as f64);
            *root = [cosine, sine];
        }
        powers.fill(0.0);
        // Two series go in as one complex one. The real part of its autocovariance is their sum.
        for pair in rows(self.series, 2 * self.len) {
            values.fill([0.0; 2]);
            let second = pair.get(self.len..).unwrap_or_default();
            for (value, (&real, &imaginary)) in values.iter_mut().zip(pair.iter().zip(second)) {
                *value = [real, imaginary];
            }
            scramble(values, roots, 1);
            for (power, [real, imaginary]) in powers.iter_mut().zip(&*values) {
                *power += real * real + imaginary * imaginary;
            }
        }
        for (value, &power) in values.iter_mut().zip(&*powers) {
            *value = [power, 0.0];
        }
        unscramble(values, roots, 1);
    }
}

/// Long enough that no lag wraps around.
const fn padded(len: usize) -> usize {
    (2 * len).next_power_of_two()
}

/// The Fourier transform, in bit-reversed order, which the power spectrum does not mind.
fn scramble(values: &mut [Complex], roots: &[Complex], stride: usize) {
    let Some((low @ [_, ..], high)) = values.split_at_mut_checked(values.len() / 2) else {
        return;
    };
    for ((a, b), root) in low
        .iter_mut()
        .zip(&mut *high)
        .zip(rows(roots, stride).filter_map(<[_]>::first))
    {
        let [sum, difference] = butterfly(*a, *b);
        (*a, *b) = (sum, multiply(difference, *root));
    }
    scramble(low, roots, 2 * stride);
    scramble(high, roots, 2 * stride);
}

/// The Fourier transform of values in bit-reversed order.
fn unscramble(values: &mut [Complex], roots: &[Complex], stride: usize) {
    let Some((low @ [_, ..], high)) = values.split_at_mut_checked(values.len() / 2) else {
        return;
    };
    unscramble(low, roots, 2 * stride);
    unscramble(high, roots, 2 * stride);
    for ((a, b), root) in low
        .iter_mut()
        .zip(high)
        .zip(rows(roots, stride).filter_map(<[_]>::first))
    {
        [*a, *b] = butterfly(*a, multiply(*b, *root));
    }
}

#[inline(always)]
fn butterfly([a, b]: Complex, [c, d]: Complex) -> [Complex; 2] {
    [[a + c, b + d], [a - c, b - d]]
}

#[inline(always)]
fn multiply([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

/// Over the length of `b`, in sixteen partial sums on every target.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (whole, rest) = b.as_chunks::<16>();
    let sums = simd::run(
        #[inline(always)]
        || {
            let mut sums = Lanes::ZERO;
            for (&a, &b) in a.as_chunks().0.iter().zip(whole) {
                sums += Lanes(a) * Lanes(b);
            }
            sums
        },
    );
    sums.0.iter().sum::<f64>() + linalg::dot(a.get(16 * whole.len()..).unwrap_or_default(), rest)
}
