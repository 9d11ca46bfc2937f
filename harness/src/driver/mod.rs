//! Runs a sampler on many workers.
