//! The experiments of two papers, and the claims that they test.
//!
//! - Sturrock and Shahrezaei (2026), bioRxiv 10.64898/2026.06.24.734205, on the Cauchy kernel.
//! - Wang and Yang, arXiv 2505.12487, on Stereographic Multi-Try Metropolis (SMTM), as a tutorial
//!   summary presents it.
//!
//! An experiment only declares a plan: cases to replicate, charts, and claims. One runner carries
//! out every plan.

mod accuracy;
mod applications;
mod chart;
mod claim;
mod overconcentration;
mod overinflation;
mod page;
mod plan;
mod results;
mod runner;
mod smtm;
mod subject;
pub mod theory;
mod walk;
mod weights;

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
    smtm::TRIES,
    smtm::HEAVY_TAILS,
    smtm::RETURN,
    applications::REGRESSION,
    applications::VALUE_AT_RISK,
];
