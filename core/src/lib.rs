//! Bayesian inference without gradients.
#![no_std]

#[cfg(feature = "checkpoint")]
pub mod checkpoint;
