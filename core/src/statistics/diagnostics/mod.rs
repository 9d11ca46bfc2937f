//! Checks on draws.
