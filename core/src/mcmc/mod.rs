//! Markov chain Monte Carlo from a log density alone.
//!
//! ```
//! use agnesi::mcmc::{self, Chain, Settings};
//!
//! let mut density = |&[a, b]: &[f64; 2]| -0.5 * a * a - 2.0 * (b - a * a) * (b - a * a);
//! let mut memory = [0.0; mcmc::memory_len(2, 1)];
//! let mut chain = Chain::new([0.0, 0.0], Settings::new().seed(7), &mut memory)?;
//! let mut sum = 0.0;
//! for _ in 0..10_000 {
//!     sum += chain.draw(&mut density)?.point[1];
//! }
//! assert!((sum / 10_000.0 - 1.0).abs() < 0.1);
//! # Ok::<(), agnesi::Error>(())
//! ```
//!
//! A chain lives on the unit sphere in d + 1 dimensions, and a *map* takes each point of the sphere
//! to a point of the user's space. The density there, times the map's Jacobian, is the *weight* of
//! the sphere point (its logarithm is W in the papers).
//!
//! - [`Method::Smtm`] is Stereographic Multi-Try Metropolis (Wang and Yang, arXiv 2505.12487). With
//!   one try it is the sampler of Yang, Łatuszyński and Roberts (arXiv 2205.12112).
//! - [`Method::Mtm`] takes the same multi-try step in flat space.
//! - [`Method::Auto`] is this crate's own. Its warm-up bends the map until the weight is nearly
//!   constant, after which a uniform point of the sphere is nearly an independent draw.
//!
//! [`Chain::draw`] is only a loop over [`Chain::ask`] and [`Chain::tell`], which each do a bounded
//! amount of work.

mod chain;
#[cfg(feature = "checkpoint")]
mod checkpoint;
mod fit;
mod kernel;
mod ladder;
mod machine;
mod map;
mod multi_try;
mod proposal;
mod schedule;
mod settings;
mod site;
mod space;
mod table;
mod target;

pub use chain::{Chain, Draw, Task};
pub use fit::MAX_NECK_MISFIT;
pub use machine::{Report, memory_len};
pub use map::Shape;
pub use schedule::{Move, Rate};
pub use settings::{Balance, MAX_DIM, MAX_TEMPERATURES, MAX_TRIES, Method, Settings, Steps};
pub use table::BATCH;
pub use target::{Batch, Posterior, Target};
