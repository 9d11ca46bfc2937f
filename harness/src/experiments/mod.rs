//! The published experiments.

pub mod theory;
