//! How close a weighted sample is to a reference sample.

mod c2st;
mod classifier;
mod contributors;
mod sample;
mod wasserstein;

pub use c2st::C2st;
pub use contributors::Contributions;
pub(crate) use sample::unit_vector;
pub use sample::{Sample, overscale};
pub use wasserstein::{DIRECTIONS, sliced_wasserstein};
