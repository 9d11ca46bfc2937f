//! What can be wrong with a set-up.

use core::fmt;

/// A set-up that cannot run, with the figures needed to fix it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The lent memory is too short. Both figures count numbers, not bytes.
    Memory {
        /// The length of the slice.
        given: usize,
        /// The length that these settings need.
        needed: usize,
    },
    /// A setting or a distribution's argument is out of range.
    Invalid {
        /// Which one.
        name: &'static str,
        /// What it must be, as in "positive and finite".
        must_be: &'static str,
    },
    /// A count is too small.
    TooFew {
        /// What is counted.
        name: &'static str,
        /// The count.
        given: u64,
        /// The smallest count that works here.
        minimum: u64,
    },
    /// A count is too large.
    TooMany {
        /// What is counted.
        name: &'static str,
        /// The count.
        given: u64,
        /// The largest count that works here.
        maximum: u64,
    },
    /// Too few simulations gave a finite result to make a first population.
    NoPopulation {
        /// Simulations made.
        simulations: u64,
        /// How many of them gave a finite result.
        finite: u64,
    },
    /// Results were told out of order, or when none were awaited.
    OutOfOrder,
}

impl Error {
    /// `Ok` if `holds`, and otherwise [`Error::Invalid`].
    #[inline]
    pub fn require(holds: bool, name: &'static str, must_be: &'static str) -> Result<(), Self> {
        if holds {
            Ok(())
        } else {
            Err(Self::Invalid { name, must_be })
        }
    }

    /// `Ok` if `given` is within `minimum..=maximum`, and otherwise the limit that it breaks.
    #[inline]
    pub fn require_count(
        name: &'static str,
        given: u64,
        minimum: u64,
        maximum: u64,
    ) -> Result<(), Self> {
        if given < minimum {
            Err(Self::TooFew {
                name,
                given,
                minimum,
            })
        } else if given > maximum {
            Err(Self::TooMany {
                name,
                given,
                maximum,
            })
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Memory { given, needed } => {
                write!(
                    f,
                    "the memory holds {given} numbers, but {needed} are needed"
                )
            }
            Self::Invalid { name, must_be } => write!(f, "{name} must be {must_be}"),
            Self::TooFew {
                name,
                given,
                minimum,
            } => {
                write!(
                    f,
                    "too few {name}: {given} given, but at least {minimum} needed"
                )
            }
            Self::TooMany {
                name,
                given,
                maximum,
            } => {
                write!(
                    f,
                    "too many {name}: {given} given, but the limit is {maximum}"
                )
            }
            Self::NoPopulation {
                simulations,
                finite: 0,
            } => {
                write!(
                    f,
                    "no simulation gave a finite result ({simulations} were made)"
                )
            }
            Self::NoPopulation {
                simulations,
                finite,
            } => write!(
                f,
                "only {finite} of {simulations} simulations gave a finite result, \
                 too few for a first population"
            ),
            Self::OutOfOrder => f.write_str("a result was told out of order"),
        }
    }
}

impl core::error::Error for Error {}
