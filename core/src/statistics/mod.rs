//! Statistics that the samplers share.

pub mod diagnostics;
pub mod prior;
pub mod psis;
