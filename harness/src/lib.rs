//! The hosted side of agnesi: threads, files, test problems, reports and the command line.
//!
//! All inference lives in the [`agnesi`] crate. This one moves work and bytes.

pub mod cli;
pub mod driver;
pub mod experiments;
pub mod external;
mod heap;
pub mod input;
pub mod metrics;
pub mod output;
pub mod plot;
pub mod problems;
pub mod report;
pub mod targets;

pub use heap::Heap;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/command-line.md")]
struct CommandLine;
