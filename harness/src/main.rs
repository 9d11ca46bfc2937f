//! The agnesi command.
fn main() {}
