//! `agnesi list`: what is built in.

use std::fmt;

use anyhow::Result;

use super::{Exit, print};
use crate::{experiments, problems, targets};

/// What one command has built in.
pub struct BuiltIn {
    pub command: &'static str,
    noun: &'static str,
    /// Each name, with a line about it.
    pub entries: Vec<(&'static str, &'static str)>,
}

impl BuiltIn {
    pub fn abc() -> Self {
        let entries = problems::Kind::LISTED.map(|kind| (kind.name(), kind.description()));
        Self {
            command: "abc",
            noun: "Models",
            entries: entries.into(),
        }
    }

    pub fn mcmc() -> Self {
        let entries = targets::Kind::ALL
            .iter()
            .map(|kind| (kind.name(), kind.description()));
        Self {
            command: "mcmc",
            noun: "Models",
            entries: entries.collect(),
        }
    }

    pub fn reproduce() -> Self {
        let entries = experiments::ALL.iter().map(|it| (it.name, it.title));
        Self {
            command: "reproduce",
            noun: "Experiments",
            entries: entries.collect(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().map(|&(name, _)| name)
    }
}

impl fmt::Display for BuiltIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for `agnesi {}`:", self.noun, self.command)?;
        let width = self.names().map(str::len).max().unwrap_or(0);
        self.entries
            .iter()
            .try_for_each(|(name, about)| write!(f, "\n  {name:width$}  {about}"))
    }
}

/// Prints each model and experiment with a line about it.
pub fn run() -> Result<Exit> {
    let sections = [BuiltIn::abc(), BuiltIn::mcmc(), BuiltIn::reproduce()];
    print(sections.map(|section| section.to_string()).join("\n\n"))?;
    Ok(Exit::Passed)
}
