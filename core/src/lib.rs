//! Bayesian inference without gradients, without a heap, and with the same bits everywhere.
#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(
    not(test),
    deny(
        clippy::indexing_slicing,
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::panic
    )
)]

#[cfg(any(test, all(feature = "simd", any(unix, windows))))]
extern crate std;

pub mod abc;
#[cfg(feature = "checkpoint")]
pub mod checkpoint;
mod error;
pub mod mcmc;
mod numbers;
mod statistics;

pub use error::Error;
pub use numbers::lanes::{LANES, Lanes};
pub use numbers::real::Real;
pub use numbers::stream::{Key, Stream};
pub use numbers::streams::Streams;
pub use numbers::vector::{Point, Vector};
pub use numbers::{linalg, math, simd, sort};
pub use statistics::{diagnostics, prior, psis};
