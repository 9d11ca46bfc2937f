//! Statistics that the samplers share.

mod alias;
pub mod diagnostics;
pub(crate) mod kernel;
pub(crate) mod mixture;
pub mod prior;
pub mod psis;
