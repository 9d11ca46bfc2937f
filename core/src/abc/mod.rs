//! Approximate Bayesian computation by sequential Monte Carlo, for models that can only be simulated.
//!
//! A population of weighted particles approximates the posterior given that the simulated summaries
//! fall within a *tolerance* (ε) of the observed ones. Each generation lowers the tolerance, proposes
//! from the last population, and weighs what it accepts.
//!
//! ```
//! use agnesi::abc::{self, Abc, Settings};
//! use agnesi::{Stream, prior::Uniform};
//!
//! let prior = Uniform::new([-10.0, -10.0], [10.0, 10.0])?;
//! let simulate = |theta: &[f64; 2], rng: &mut Stream| theta.map(|t| rng.normal(t, 0.1));
//! let mut memory = [0.0; abc::memory_len(200, 2, 2)];
//! let settings = Settings::new(200).seed(7).budget(20_000);
//! let mut abc = Abc::new(prior, [1.5, -0.5], settings, &mut memory)?;
//! abc.run(simulate)?;
//! assert!((abc.mean()[0] - 1.5).abs() < 0.05);
//! # Ok::<(), agnesi::Error>(())
//! ```
//!
//! [`Abc::run`] is a loop over [`Abc::next_task`], which is also what firmware, threads and clusters
//! call. [`Settings::new`] selects the default method and [`Settings::classic`] the published one.
//! Costs are stated for N particles, p parameters and s summaries.

mod auto;
mod batch;
mod classic;
mod learnt;
mod ledger;
mod metric;
mod optional;
mod outcome;
mod policy;
mod pool;
mod posterior;
mod proposal;
mod refine;
#[cfg(feature = "checkpoint")]
mod resume;
mod round;
mod sampler;
mod settings;
mod space;
mod table;

pub use batch::{Batch, Model, ModelLanes, Tally};
pub use learnt::table_len;
pub use ledger::Ledger;
pub use metric::Distance;
pub use outcome::{Generation, Stop};
pub use pool::Unweighed;
pub use posterior::Particle;
pub use refine::{Objection, Refined, refinement_len};
#[cfg(feature = "checkpoint")]
pub use resume::Snapshot;
pub use round::Round;
pub use sampler::{Abc, Task};
pub use settings::{Classic, MAX_DIMENSION, MAX_PARTICLES, Settings, memory_len, particles_for};

pub use crate::statistics::kernel::Kernel;
