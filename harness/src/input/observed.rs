//! The observed summaries, in the order in which the simulator prints them.
//!
//! A simulator prints bare numbers, so only the model file can say what each one is. Where it does,
//! a table's names decide the order, and moving its columns changes nothing.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

use super::{Table, excerpt, table::numbered_order};

const NAME_THEM: &str = "list the names in the order that the simulator prints them, as \
    `summaries = [...]` under [simulator]";

/// The observed summaries of a model file.
#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    /// Their values, in the simulator's order.
    pub values: Vec<f64>,
    /// What had to be assumed about that order, as a sentence for the verdict.
    pub assumption: Option<String>,
}

impl Observed {
    /// Takes numbers without names by position. `summaries` are the simulator's names, if known.
    pub(super) fn in_order(values: Vec<f64>, summaries: Option<&[String]>) -> Result<Self> {
        let count = summaries.map_or(values.len(), <[_]>::len);
        ensure!(
            values.len() == count,
            "there are {} observed number(s), but `summaries` under [simulator] names {count}",
            values.len()
        );
        Ok(Self {
            values,
            assumption: None,
        })
    }

    /// Takes one row or one column by its names, if both it and the simulator have them.
    pub(super) fn from_table(table: &Table, summaries: Option<&[String]>) -> Result<Self> {
        let values = table.clone().into_vector()?;
        let is_summary =
            |name: &String| summaries.into_iter().flatten().any(|s| key(s) == key(name));
        let comment = Some(table.comment())
            .filter(|words| words.len() == values.len() && words.iter().any(is_summary));
        // `V1,V2,V3` and the like say no more than the positions do.
        let is_telling = |names: &&[String]| {
            names.iter().any(is_summary)
                || !numbered_order(names).is_some_and(|order| order.is_sorted())
        };
        let names = table
            .names()
            .filter(|_| values.len() > 1)
            .filter(is_telling);
        match (names.or(comment), summaries) {
            (None, _) => Self::in_order(values, summaries),
            (Some(names), Some(summaries)) => {
                let value = |summary: &String| Ok(values[find(summary, names)?]);
                Self::in_order(summaries.iter().map(value).collect::<Result<_>>()?, None)
            }
            (Some(names), None) => {
                let listed = excerpt(&names.join(", "));
                ensure!(
                    numbered_order(names).is_none(),
                    "the names {listed} are out of order: sort them, or {NAME_THEM}"
                );
                let assumption = format!(
                    "The simulator was taken to print its summaries in the data's order, {listed}. \
                     To match them by name, {NAME_THEM}."
                );
                Ok(Self {
                    values,
                    assumption: Some(assumption),
                })
            }
        }
    }
}

/// Refuses a simulator's names unless each can be shown, and told from the others in a header.
pub(super) fn check_summaries(names: &[String]) -> Result<()> {
    ensure!(!names.is_empty(), "`summaries` is empty");
    let mut keys = HashSet::new();
    for name in names {
        ensure!(
            name.contains(char::is_alphanumeric) && !name.contains(char::is_control),
            "the summary {} needs a letter or digit in its name, and no control character",
            excerpt(name)
        );
        ensure!(
            keys.insert(key(name)),
            "two summaries are named {}, but for case and punctuation",
            excerpt(name)
        );
    }
    Ok(())
}

fn find(summary: &str, names: &[String]) -> Result<usize> {
    let wanted = key(summary);
    let mut found = (0..names.len()).filter(|&index| key(&names[index]) == wanted);
    match (found.next(), found.next()) {
        (Some(index), None) => Ok(index),
        (Some(_), Some(_)) => bail!("two numbers are named {}", excerpt(summary)),
        (None, _) => bail!(
            "the simulator prints {}, but the names here are {}. Make them agree with \
             `summaries` under [simulator]",
            excerpt(summary),
            excerpt(&names.join(", "))
        ),
    }
}

/// A name without its case or its kind of punctuation, which R and spreadsheets' users change.
fn key(name: &str) -> String {
    name.trim()
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "_")
}
