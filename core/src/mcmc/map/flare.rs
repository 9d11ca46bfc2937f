//! A fixed widening of each coordinate's far tails: `u + (|u| - 3)²` beyond 3, and u within.
//!
//! Learning sees too little of the tails to fit them, and a chain sticks wherever the map's are too
//! light. Followed by a warp, this outruns every power law, at a cost to 0.3% of normal inputs.

use crate::{Lanes, Real, math};

const ONSET: f64 = 3.0;

/// The value and the slope.
#[inline(always)]
pub fn apply<T: Real, const L: usize>(input: Lanes<T, L>) -> [Lanes<T, L>; 2] {
    let onset = Lanes::splat(T::of(ONSET));
    let excess = input - input.at_least(-onset).at_most(onset);
    [
        input + excess * excess.abs(),
        excess.abs() * T::of(2.0) + T::ONE,
    ]
}

/// The input that gives `output`, and the slope there.
pub fn invert<T: Real>(output: T) -> (T, T) {
    let onset = T::of(ONSET);
    let within = output.at_least(-onset).at_most(onset);
    let slope = math::sqrt(T::ONE + T::of(4.0) * (output - within).abs());
    (
        within + T::of(2.0) * (output - within) / (T::ONE + slope),
        slope,
    )
}

/// The derivative of the output's log density, from that of the input's.
#[inline(always)]
pub fn pull<T: Real, const L: usize>(
    input: Lanes<T, L>,
    slope: Lanes<T, L>,
    pull: Lanes<T, L>,
) -> Lanes<T, L> {
    let bend = input.zip_map(slope, |u, slope| {
        if slope == T::ONE {
            T::ZERO
        } else if u < T::ZERO {
            -T::ONE
        } else {
            T::ONE
        }
    });
    (pull - bend * T::of(2.0) / slope) / slope
}
