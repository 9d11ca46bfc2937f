//! The model file: parameters, the program that they are sent to, and the observed data.

use std::{
    collections::BTreeMap,
    path::{self, Path, PathBuf},
    time::Duration,
};

use agnesi::prior::{Independent, Marginal};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::{
    Command, Table,
    parameter::{Entry, Parameter},
    read_text,
};
use crate::Heap;

const MAX_BYTES: u64 = 1 << 20;
const MAX_PARAMETERS: usize = 1000;
const DEFAULT_TIMEOUT: f64 = 600.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    parameters: BTreeMap<Spanned<String>, Entry>,
    simulator: Option<ProgramTable>,
    likelihood: Option<ProgramTable>,
    data: Option<Spanned<DataTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProgramTable {
    command: Spanned<toml::Value>,
    timeout: Option<Spanned<f64>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct DataTable {
    observed: Option<Vec<f64>>,
    file: Option<PathBuf>,
    distance: Option<Distance>,
}

/// How simulated summaries are compared with the observed ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Distance {
    /// By what the summaries say about the parameters.
    Learnt,
    /// With each summary divided by its spread.
    Scaled,
    /// As they are.
    Euclidean,
}

/// Turns offsets into a file's text into line numbers for messages.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a>(&'a str);

impl Lines<'_> {
    pub(super) fn at(self, offset: usize) -> String {
        let earlier = self.0.bytes().take(offset).filter(|&byte| byte == b'\n');
        format!("line {}", earlier.count() + 1)
    }
}

/// A checked model file. It may describe a simulator, a likelihood, or both.
#[derive(Clone, Debug)]
pub struct ModelFile {
    parameters: Vec<Parameter>,
    simulator: Option<Command>,
    likelihood: Option<Command>,
    data: DataTable,
}

impl ModelFile {
    /// Reads a file of at most 1 MiB.
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path, MAX_BYTES)?;
        let mut folder = path::absolute(path)?;
        folder.pop();
        Self::parse(&text, &folder).with_context(|| path.display().to_string())
    }

    /// Parses the text of a model file whose paths are relative to `folder`, an absolute path.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        let document: Document = toml::from_str(text)?;
        let lines = Lines(text);
        let parameters = parameters(&document.parameters, lines)?;
        let command = |table: ProgramTable| table.into_command(folder, &parameters, lines);
        let data = document.data.map(|table| {
            let line = lines.at(table.span().start);
            table.into_inner().checked(folder).context(line)
        });
        Ok(Self {
            simulator: document.simulator.map(command).transpose()?,
            likelihood: document.likelihood.map(command).transpose()?,
            data: data.transpose()?.unwrap_or_default(),
            parameters,
        })
    }

    /// The parameters, in the order of the file.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The parameters' names.
    pub fn names(&self) -> Vec<String> {
        self.parameters.iter().map(|p| p.name.clone()).collect()
    }

    /// The joint prior.
    pub fn prior(&self) -> Independent<Heap<Marginal<f64>>> {
        Independent::new(self.parameters.iter().map(|p| p.prior).collect())
    }

    /// The program for `abc`, which also needs priors that it can draw from.
    pub fn simulator(&self) -> Result<&Command> {
        let command = self.simulator.as_ref().context(
            "`agnesi abc` needs a [simulator] table in the model file; \
             a [likelihood] is for `agnesi mcmc`",
        )?;
        if let Some(flat) = self.parameters.iter().find(|p| p.prior == Marginal::flat()) {
            bail!(
                "{} has a flat prior, which `agnesi abc` cannot draw from",
                flat.name
            );
        }
        Ok(command)
    }

    /// The program for `mcmc`.
    pub fn likelihood(&self) -> Result<&Command> {
        self.likelihood.as_ref().context(
            "`agnesi mcmc` needs a [likelihood] table in the model file; \
             a [simulator] is for `agnesi abc`",
        )
    }

    /// The observed summaries: those in the file `instead` if there is one, or else the model's.
    pub fn observed(&self, instead: Option<&Path>) -> Result<Vec<f64>> {
        match instead.or(self.data.file.as_deref()) {
            Some(file) => Table::read(file)?.into_vector().with_context(|| {
                format!(
                    "{} must hold the summaries that the simulator prints",
                    file.display()
                )
            }),
            None => self.data.observed.clone().context(
                "there is no observed data: give `observed = [...]` or `file = \"...\"` in the \
                 model file's [data] table, or use --observed",
            ),
        }
    }

    /// The distance that the file asks for.
    pub fn distance(&self) -> Option<Distance> {
        self.data.distance
    }

    /// The named parts that make this the model it is, when run with `command`.
    ///
    /// Layout, comments, the timeout and the model's place on disk are no part of it.
    pub fn identity(&self, command: &Command) -> Result<[(&'static str, Vec<u8>); 3]> {
        let priors = self
            .parameters
            .iter()
            .map(|p| (&p.name, &p.description, p.start));
        let sources: Vec<_> = command.sources().collect::<Result<_>>()?;
        Ok([
            ("priors", serde_json::to_vec(&priors.collect::<Vec<_>>())?),
            ("command", serde_json::to_vec(&command.words)?),
            ("program", sources.concat()),
        ])
    }
}

fn parameters(table: &BTreeMap<Spanned<String>, Entry>, lines: Lines) -> Result<Vec<Parameter>> {
    ensure!(
        (1..=MAX_PARAMETERS).contains(&table.len()),
        "[parameters] must have 1 to {MAX_PARAMETERS} entries, but has {}",
        table.len()
    );
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    let parameters = entries
        .into_iter()
        .map(|(name, entry)| Parameter::new(name, entry, lines));
    parameters.collect()
}

impl ProgramTable {
    fn into_command(
        self,
        folder: &Path,
        parameters: &[Parameter],
        lines: Lines,
    ) -> Result<Command> {
        let timeout = self.timeout.unwrap_or(Spanned::new(0..0, DEFAULT_TIMEOUT));
        ensure!(
            (1e-3..=1e9).contains(timeout.get_ref()),
            "{}: `timeout` must be between 0.001 and 1e9 seconds",
            lines.at(timeout.span().start)
        );
        let line = lines.at(self.command.span().start);
        let Ok(words) = self.command.into_inner().try_into() else {
            bail!(
                "{line}: `command` must be a list of quoted words, such as [\"python3\", \
                 \"simulate.py\"], since no shell splits it"
            );
        };
        let names = parameters.iter().map(|p| p.name.as_str());
        let command = Command {
            words,
            folder: folder.to_owned(),
            timeout: Duration::from_secs_f64(timeout.into_inner()),
            fields: ["seed"]
                .into_iter()
                .chain(names)
                .map(str::to_owned)
                .collect(),
        };
        command.check().context(line)?;
        Ok(command)
    }
}

impl DataTable {
    fn checked(mut self, folder: &Path) -> Result<Self> {
        if let Some(observed) = &self.observed {
            ensure!(
                self.file.is_none(),
                "[data] takes `observed` or `file`, not both"
            );
            ensure!(
                !observed.is_empty() && observed.iter().all(|x| x.is_finite()),
                "`observed` must be a list of finite numbers"
            );
        }
        self.file = self.file.map(|file| folder.join(file));
        Ok(self)
    }
}
