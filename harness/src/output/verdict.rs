//! Whether a result can be trusted, in plain words.

use std::fmt;

use super::text::wrap;

/// Whether a result can be trusted, in whole sentences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// Reasons not to trust the result, each with what to do about it.
    pub warnings: Vec<String>,
    /// Things worth knowing that do not spoil the result.
    pub notes: Vec<String>,
}

impl Verdict {
    /// Whether every diagnostic passed.
    pub fn passed(&self) -> bool {
        self.warnings.is_empty()
    }

    /// The verdict in one sentence.
    pub fn headline(&self) -> &'static str {
        if self.passed() {
            "The diagnostics pass."
        } else {
            "Do not trust this result yet."
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.headline())?;
        let mut sentences = self.warnings.iter().chain(&self.notes);
        sentences.try_for_each(|sentence| write!(f, "\n{}", wrap("- ", sentence)))
    }
}
