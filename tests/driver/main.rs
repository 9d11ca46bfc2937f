//! The command line and the library around the samplers: workers, files and checkpoints.

mod cluster;
mod command_line;
mod garbled;
mod library;
mod output;
mod released;
#[cfg(unix)]
mod resuming;
mod support;
