//! The names of the built-in targets.

use std::ops::RangeInclusive;

use agnesi::mcmc::MAX_DIM;

/// Declares each target's variant, name and description once.
macro_rules! kinds {
    ($($variant:ident $name:literal $description:literal)*) => {
        /// Which built-in target.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $(#[doc = $description] $variant,)*
        }

        impl Kind {
            /// Every target.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What it is, in a line.
            pub fn description(self) -> &'static str {
                match self {
                    $(Self::$variant => $description,)*
                }
            }
        }
    };
}

kinds! {
    Gaussian "gaussian" "a standard normal"
    StudentT "student-t" "a standard multivariate t"
    CorrelatedT "correlated-t" "a rotated and shifted multivariate t, with scales from 0.1 to 10"
    ProductT "product-t" "independent t coordinates"
    Funnel "funnel" "Neal's funnel: v sets the variance of the others"
    Banana "banana" "pairs in which the second follows the square of the first"
    Skewed "skewed" "independent log-gamma coordinates"
    TwoModes "two-modes" "two normals 10 apart, weighted 30:70; use --temperatures"
    EightSchools "eight-schools" "Rubin's hierarchical model, non-centred"
    EightSchoolsCentred "eight-schools-centred" "the same with the effects sampled directly"
    RobustRegression "robust-regression" "a regression with t noise and outliers, on 200 rows"
    ValueAtRisk "value-at-risk" "ten correlated t(5) returns, and their portfolio's 99% loss"
}

impl Kind {
    /// The target with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    pub(super) fn dims(self) -> RangeInclusive<usize> {
        match self {
            Self::EightSchools
            | Self::EightSchoolsCentred
            | Self::RobustRegression
            | Self::ValueAtRisk => 10..=10,
            Self::Funnel | Self::Banana => 2..=MAX_DIM,
            _ => 1..=MAX_DIM,
        }
    }
}
