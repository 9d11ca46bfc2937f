//! What a run found, and the text and files that say it.

mod atomic;
mod csv;
mod draws;
mod outcome;
mod spread;
mod summary;
pub mod text;
mod verdict;

pub use self::csv::check_names;
pub use atomic::write_atomically;
pub(crate) use draws::quantile;
pub use draws::{Draws, Parameter, Particles};
pub use outcome::{AbcRecord, GenerationRecord, McmcRecord, Mixing, Outcome, Sampler};
pub use spread::Spread;
pub use verdict::Verdict;
