//! The list of problems.

use super::recipe::Recipe;
use super::{banana, funnel, gaussian, gene, influenza, shell, toys};

/// Names a built-in problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The mean of normal vectors.
    Gaussian,
    /// Normal vectors whose first mean sets the other components' variance.
    Funnel,
    /// A position in Rosenbrock's valley, and a noise level.
    Banana,
    /// A vector of which only the length is seen.
    Shell,
    /// Negative binomial counts with hierarchical means.
    Gene,
    /// A stochastic epidemic, fitted to a real outbreak.
    Influenza,
    /// [`Gaussian`](Self::Gaussian), blind to the sign of the first mean.
    Bimodal,
    /// Two thin crescents.
    TwoMoons,
    /// A narrow peak on a wide base, which punishes a sampler that loses its tails.
    SpikeAndSlab,
}

impl Kind {
    /// The problems of the command line.
    pub const LISTED: [Self; 6] = [
        Self::Gaussian,
        Self::Funnel,
        Self::Banana,
        Self::Shell,
        Self::Gene,
        Self::Influenza,
    ];

    /// Every problem.
    pub const ALL: [Self; 9] = [
        Self::Gaussian,
        Self::Funnel,
        Self::Banana,
        Self::Shell,
        Self::Gene,
        Self::Influenza,
        Self::Bimodal,
        Self::TwoMoons,
        Self::SpikeAndSlab,
    ];

    /// The problem with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.recipe().name
    }

    /// One line about it.
    pub fn description(self) -> &'static str {
        self.recipe().description
    }

    pub(super) fn recipe(self) -> &'static Recipe {
        match self {
            Self::Gaussian => &gaussian::RECIPE,
            Self::Funnel => &funnel::RECIPE,
            Self::Banana => &banana::RECIPE,
            Self::Shell => &shell::RECIPE,
            Self::Gene => &gene::RECIPE,
            Self::Influenza => &influenza::RECIPE,
            Self::Bimodal => &gaussian::BIMODAL,
            Self::TwoMoons => &toys::TWO_MOONS,
            Self::SpikeAndSlab => &toys::SPIKE_AND_SLAB,
        }
    }
}
