//! Built-in simulators.
