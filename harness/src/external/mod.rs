//! Models in other languages.
//!
//! A [`Program`] is shared by a run. Each worker takes its own [`Caller`] from it, which starts the
//! program, sends requests ahead, and replaces it after a crash or a timeout.

mod caller;
mod log;
mod posterior;
mod process;
mod program;
mod replay;
mod reply;
mod session;
mod simulator;

pub use caller::{Caller, Request};
pub use posterior::Posterior;
pub use program::Program;
pub(crate) use program::shell_quote;
pub use replay::Replay;
pub use reply::parse_reply;
pub use simulator::Simulator;
