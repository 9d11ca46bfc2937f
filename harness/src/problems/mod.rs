//! The built-in ABC problems, each with a simulator in lanes and an independent reference sampler.
//!
//! Gaussian, Funnel, Banana, Shell and Gene are reconstructions of the test problems of Sturrock and
//! Shahrezaei (2026). Every problem's summaries are scaled so that its distance is the Euclidean one.
//!
//! ```
//! use agnesi_harness::problems::{Kind, Problem};
//!
//! let funnel = Problem::generated(Kind::Funnel, Some(5))?;
//! assert_eq!(funnel.observed().len(), 10);
//! let posterior = funnel.reference(1000, 1)?;
//! assert!((posterior.mean()[0] + 3.0).abs() < 0.3);
//! # anyhow::Ok(())
//! ```

mod banana;
mod data;
mod funnel;
mod gaussian;
mod gene;
mod grid;
mod influenza;
mod kind;
mod metropolis;
mod problem;
mod recipe;
mod reference;
mod shell;
mod toys;

pub use kind::Kind;
pub use problem::{MAX_DIM, MAX_ROWS, Problem};
