//! Runs the samplers on threads or MPI ranks, with progress, checkpoints and result files.
//!
//! ```
//! use agnesi::{Stream, prior::Uniform};
//! use agnesi_harness::driver::{AbcOptions, Run, Study};
//!
//! # let folder = tempfile::tempdir()?;
//! let prior = Uniform::new([-10.0, -10.0], [10.0, 10.0])?;
//! let study = Study::new(["x", "y"], prior, [1.5, -0.5]);
//! let simulate = |theta: &[f64; 2], rng: &mut Stream| theta.map(|t| rng.normal(t, 0.1));
//! let run = Run::new("position").seed(7).out(&folder);
//! let outcome = run.abc(&study, &AbcOptions::with_budget(20_000), simulate)?;
//! println!("{outcome}");
//! assert!(outcome.verdict.passed() && (outcome.parameters[0].mean - 1.5).abs() < 0.02);
//! # anyhow::Ok(())
//! ```
//!
//! [`Run::mcmc`] does the same for a density. [`interrupt::catch`] makes Ctrl-C save the work, and
//! [`Cluster::launch`] with [`Run::on`] spreads it over MPI ranks.

mod abc;
mod ending;
mod folder;
pub mod interrupt;
mod mcmc;
mod memory;
mod prior;
mod progress;
mod run;
mod workers;

pub use abc::{AbcOptions, CustomDistance, DEFAULT_BUDGET, DEFAULT_DRAWS, Refine, Simulate, Study};
pub use ending::{Dismissed, Interrupted, OrRefuse, Refused};
pub use mcmc::{Density, Mcmc};
pub use prior::SharedPrior;
pub(crate) use progress::Progress;
pub use progress::remark;
pub use run::{DEFAULT_SEED, Run, Started};
pub use workers::{Cluster, Network, available_threads, parallel_map};
