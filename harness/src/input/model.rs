//! The model file: parameters, the program that they are sent to, and the observed data.

use std::{
    collections::BTreeMap,
    path::{self, Path, PathBuf},
    time::Duration,
};

use agnesi::{
    abc,
    prior::{Independent, Marginal},
};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::{
    Command, Lines, Observed, Table,
    observed::check_summaries,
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
    #[serde(default)]
    data: DataTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProgramTable {
    command: Spanned<toml::Value>,
    timeout: Option<Spanned<f64>>,
    summaries: Option<Spanned<Vec<String>>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct DataTable {
    observed: Option<Spanned<toml::Value>>,
    file: Option<PathBuf>,
    distance: Option<Distance>,
}

/// Where the observed summaries are.
#[derive(Clone, Debug)]
enum Data {
    Listed(Vec<f64>),
    File(PathBuf),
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

impl From<Distance> for abc::Distance {
    fn from(distance: Distance) -> Self {
        match distance {
            Distance::Learnt => Self::Learnt,
            Distance::Scaled => Self::Scaled,
            Distance::Euclidean => Self::Euclidean,
        }
    }
}

/// A checked model file. It may describe a simulator, a likelihood, or both.
#[derive(Clone, Debug)]
pub struct ModelFile {
    parameters: Vec<Parameter>,
    simulator: Option<Command>,
    likelihood: Option<Command>,
    summaries: Option<Vec<String>>,
    data: Option<Data>,
    distance: Option<Distance>,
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
        Ok(Self {
            summaries: document.summaries(lines)?,
            distance: document.data.distance,
            simulator: document.simulator.map(command).transpose()?,
            likelihood: document.likelihood.map(command).transpose()?,
            data: document.data.into_data(folder, lines)?,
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

    /// The names of the numbers that the simulator prints, if the file gives them.
    pub fn summaries(&self) -> Option<&[String]> {
        self.summaries.as_deref()
    }

    /// The observed summaries: those in the file `instead` if there is one, or else the model's.
    pub fn observed(&self, instead: Option<&Path>) -> Result<Observed> {
        let read = |file: &Path| {
            Observed::from_table(&Table::read(file)?, self.summaries()).with_context(|| {
                format!(
                    "{} must hold the summaries that the simulator prints",
                    file.display()
                )
            })
        };
        match (instead, &self.data) {
            (Some(file), _) => read(file),
            (None, Some(Data::File(file))) => read(file),
            (None, Some(Data::Listed(values))) => {
                Observed::in_order(values.clone(), self.summaries())
            }
            (None, None) => bail!(
                "there is no observed data: give `observed = [...]` or `file = \"...\"` in the \
                 model file's [data] table, or use --observed"
            ),
        }
    }

    /// The distance that the file asks for.
    pub fn distance(&self) -> Option<Distance> {
        self.distance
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

impl Document {
    fn summaries(&self, lines: Lines) -> Result<Option<Vec<String>>> {
        let [simulator, likelihood] = [&self.simulator, &self.likelihood]
            .map(|table| table.as_ref().and_then(|table| table.summaries.as_ref()));
        if let Some(names) = likelihood {
            bail!(
                "{}: `summaries` belongs under [simulator]; a likelihood prints one number",
                lines.at(names.span().start)
            );
        }
        let Some(names) = simulator else {
            return Ok(None);
        };
        check_summaries(names.get_ref()).context(lines.at(names.span().start))?;
        Ok(Some(names.get_ref().clone()))
    }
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
    fn into_data(self, folder: &Path, lines: Lines) -> Result<Option<Data>> {
        let Some(observed) = self.observed else {
            return Ok(self.file.map(|file| Data::File(folder.join(file))));
        };
        let line = lines.at(observed.span().start);
        ensure!(
            self.file.is_none(),
            "{line}: [data] takes `observed` or `file`, not both"
        );
        let values: Vec<f64> = observed.into_inner().try_into().unwrap_or_default();
        ensure!(
            !values.is_empty() && values.iter().all(|x| x.is_finite()),
            "{line}: `observed` must be a list of finite numbers, such as [1.5, 12]. For a CSV \
             file, write `file = \"observed.csv\"`"
        );
        Ok(Some(Data::Listed(values)))
    }
}
