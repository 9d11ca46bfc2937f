//! What a run found, and the text and files that say it.

mod draws;
mod files;
mod outcome;
mod spread;
mod summary;
pub mod text;
mod verdict;

pub(crate) use draws::quantile;
pub use draws::{Draws, Parameter, Particles, check_names};
pub use files::{Field, write_atomically, write_csv};
pub use outcome::{AbcRecord, GenerationRecord, McmcRecord, Mixing, Outcome, Sampler};
pub use spread::Spread;
pub use verdict::Verdict;
