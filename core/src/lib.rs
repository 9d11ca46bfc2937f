//! Bayesian inference without gradients.
#![no_std]
