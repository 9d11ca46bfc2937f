//! Bayesian inference without gradients, without a heap, and with the same bits everywhere.
//!
//! | You have | Use |
//! |---|---|
//! | a simulator | [`abc`]: approximate Bayesian computation by sequential Monte Carlo |
//! | a log density | [`mcmc`]: Stereographic Multi-Try Metropolis, and a default that tunes itself |
//!
//! Each module opens with a short program. Both samplers take a [`prior`], work in `f32` or `f64`
//! ([`Real`]) on points such as `[f64; 3]` ([`Point`]), and keep their bulk state in a slice that
//! you lend. Nothing here allocates, panics, prints or reads a clock.
//!
//! One version, seed, precision and set of settings gives the same bits on every target and with any
//! number of workers, if your model depends only on its arguments and uses [`Stream`] and [`math`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `simd` (default) | the choice of vector instructions at run time. It links `std` where there is an operating system, and does nothing on bare metal |
//! | `checkpoint` | saving and resuming either sampler |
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
