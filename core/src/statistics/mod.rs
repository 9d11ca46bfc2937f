//! Statistics that the samplers share.

pub mod diagnostics;
pub(crate) mod kernel;
pub(crate) mod mixture;
pub mod prior;
pub mod psis;
