//! Whether chains have converged, and how much their draws are worth.
//!
//! [`Running`] keeps a few figures as draws go by. [`Diagnoser`] looks at stored draws.

mod autocovariance;
mod convergence;
mod ranks;
mod running;

pub use convergence::{Diagnoser, Diagnostics};
pub use running::Running;
