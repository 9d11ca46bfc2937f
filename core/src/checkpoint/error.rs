//! Why a checkpoint could not be written or read.

use core::fmt;

/// Why a checkpoint could not be written or read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The destination did not take the bytes.
    Unwritable,
    /// The bytes do not begin as a checkpoint does.
    NotACheckpoint,
    /// The end is missing.
    CutShort {
        /// The bytes that are there.
        len: u64,
        /// The bytes that should be.
        expected: u64,
    },
    /// The checksum does not match the contents.
    Damaged,
    /// The checkpoint is in another version of the format.
    Version(u32),
    /// The checkpoint is whole, but its state makes no sense for this sampler.
    Malformed,
    /// The saved sampler was set up differently, in the respect named.
    Different(&'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unwritable => f.write_str("the checkpoint could not be written"),
            Self::NotACheckpoint => {
                f.write_str("this is not a checkpoint, or its start is damaged")
            }
            Self::CutShort { len, expected } => {
                write!(
                    f,
                    "the checkpoint is cut short: it has {len} of {expected} bytes"
                )
            }
            Self::Damaged => f.write_str("the checkpoint is damaged: its checksum does not match"),
            Self::Version(version) => write!(
                f,
                "the checkpoint is in format {version}, and this release reads format {}",
                super::VERSION
            ),
            Self::Malformed => f.write_str("the checkpoint does not hold a state of this sampler"),
            Self::Different(what) => {
                write!(f, "the checkpoint is of a run with a different {what}")
            }
        }
    }
}

impl core::error::Error for Error {}
