//! Arithmetic on whole rows of a batch.
//!
//! With vector registers each of these is a few instructions. Without them it is sixteen times as
//! many, so there it is compiled once and called.

use crate::mcmc::table::{BATCH, Row};
use crate::{LANES, Lanes, Real};

/// A row is this many groups of [`LANES`].
pub const GROUPS: usize = BATCH / LANES;

macro_rules! row_functions {
    ($($function:item)*) => {$(
        #[cfg_attr(any(target_arch = "x86_64", target_arch = "aarch64"), inline(always))]
        #[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), inline(never))]
        $function
    )*};
}

row_functions! {
    /// The sum, by halves: an order that is fixed, and that vectorises.
    pub fn total<T: Real>(row: &Row<T>) -> T {
        let Lanes([a, b]) = fold(&fold::<T, 4>(&fold::<T, 8>(row).0).0);
        a + b
    }

    pub fn product<T: Real>(a: &Row<T>, b: &Row<T>) -> Row<T> {
        (Lanes(*a) * Lanes(*b)).0
    }

    pub fn add_scaled<T: Real>(sum: &mut Row<T>, factor: T, row: &Row<T>) {
        *sum = (Lanes(*sum) + Lanes(*row) * factor).0;
    }

    pub fn dot<T: Real>(a: &Row<T>, b: &Row<T>) -> T {
        total(&product(a, b))
    }
}

#[inline(always)]
fn fold<T: Real, const HALF: usize>(values: &[T]) -> Lanes<T, HALF> {
    match values.as_chunks().0 {
        &[low, high] => Lanes(low) + Lanes(high),
        _ => Lanes::splat(T::NAN),
    }
}
