//! Arithmetic and random numbers that give the same bits on every target.

mod distributions;
pub mod lanes;
pub mod linalg;
pub mod math;
pub mod memory;
mod normal;
pub mod real;
pub mod simd;
pub mod sort;
pub mod stream;
pub mod streams;
pub mod vector;
