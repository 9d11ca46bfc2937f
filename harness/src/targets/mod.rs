//! Built-in densities.
