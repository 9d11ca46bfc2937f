//! MCMC against exact answers, in both precisions, and its behaviour at the edges.

mod diagnostics;
mod exact;
mod interface;
mod invariance;
mod published;
mod seeds;
mod support;
