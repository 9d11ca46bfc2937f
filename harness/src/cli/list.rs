//! `agnesi list`: what is built in.

use anyhow::Result;

use super::{Exit, print};
use crate::{experiments, problems, targets};

/// Prints each model and experiment with a line about it.
pub fn run() -> Result<Exit> {
    let simulators = problems::Kind::LISTED.map(|kind| (kind.name(), kind.description()));
    let densities: Vec<_> = targets::Kind::ALL
        .iter()
        .map(|kind| (kind.name(), kind.description()))
        .collect();
    let experiments: Vec<_> = experiments::ALL
        .iter()
        .map(|experiment| (experiment.name, experiment.title))
        .collect();
    let sections = [
        section("Models for `agnesi abc`", &simulators),
        section("Models for `agnesi mcmc`", &densities),
        section("Experiments for `agnesi reproduce`", &experiments),
    ];
    print(sections.join("\n\n"))?;
    Ok(Exit::Passed)
}

fn section(title: &str, entries: &[(&str, &str)]) -> String {
    let width = entries
        .iter()
        .map(|(name, _)| name.len())
        .max()
        .unwrap_or(0);
    let lines = entries
        .iter()
        .map(|(name, about)| format!("\n  {name:width$}  {about}"));
    format!("{title}:{}", lines.collect::<String>())
}
