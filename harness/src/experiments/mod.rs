//! The experiments of two papers, and the claims that they test.
//!
//! Each paper has a folder. An experiment only declares a plan: cases to replicate, charts, and
//! claims. One runner carries out every plan.

mod cauchy;
mod chart;
mod claim;
mod page;
mod plan;
mod results;
mod runner;
mod smtm;
pub mod theory;
mod walk;

use cauchy::{accuracy, overconcentration, overinflation, weights};
use smtm::{applications, chains};

pub use plan::{Experiment, Size};
pub use runner::Reproduction;

/// Every experiment, in the order of the papers.
pub const ALL: &[Experiment] = &[
    overinflation::BY_GENERATION,
    overinflation::BY_PARTICLES,
    overconcentration::STEP_LENGTHS,
    overinflation::BY_TOLERANCE,
    overinflation::BY_SUMMARIES,
    overconcentration::RANDOM_WALK,
    overconcentration::POSTERIOR_WALK,
    weights::WEIGHTS,
    accuracy::ACCURACY,
    accuracy::SMOOTHING,
    accuracy::GENE,
    chains::TRIES,
    chains::HEAVY_TAILS,
    chains::RETURN,
    applications::REGRESSION,
    applications::VALUE_AT_RISK,
];
