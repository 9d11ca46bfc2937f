//! A problem with its data: prior, observed summaries, simulator and reference posterior.

use std::path::Path;

use agnesi::abc::{Batch, Model};
use agnesi::prior::Uniform;
use agnesi::{Key, Lanes, Streams, simd};
use anyhow::{Context, Result, ensure};

use super::data::Data;
use super::recipe::{Definition, Recipe, Shape, Simulator};
use super::{Kind, gene, influenza, toys};
use crate::Heap;
use crate::input::Table;

/// The largest dimension of a built-in problem.
pub const MAX_DIM: usize = agnesi::abc::MAX_DIMENSION;

/// The most observations that a built-in problem reads.
pub const MAX_ROWS: usize = 10_000;

const DEFAULT_DIM: usize = 3;

/// Keeps generated data apart from the streams of a run with the same seed.
const DATA_LABEL: u64 = u64::from_le_bytes(*b"observed");

/// A built-in problem, ready to run. A reference to it is a model for [`agnesi::abc`].
#[derive(Clone, Debug)]
pub struct Problem {
    kind: Kind,
    dim: usize,
    pub(super) data: Data,
    prior: Uniform<Heap>,
    observed: Vec<f64>,
    pub(super) definition: Definition,
}

impl Problem {
    /// The problem with its own data: real, or drawn from a fixed seed. The dimension defaults to 3.
    ///
    /// # Errors
    /// If the problem does not come in this dimension.
    pub fn generated(kind: Kind, dim: Option<usize>) -> Result<Self> {
        let dim = checked_dim(kind, dim)?;
        let mut rng = Key::new(0).child(DATA_LABEL).stream(0);
        Self::new(kind, dim, (kind.recipe().generate)(dim, &mut rng))
    }

    /// The problem with raw data from a file, one observation to a row.
    ///
    /// # Errors
    /// If the file cannot be read, or holds data that do not suit the problem or `dim`.
    pub fn from_file(kind: Kind, dim: Option<usize>, path: &Path) -> Result<Self> {
        checked_dim(kind, dim)?;
        Self::from_table(kind, dim, Table::read(path)?)
            .with_context(|| format!("{} does not suit {}", path.display(), kind.name()))
    }

    /// The problem with raw data, one observation to a row.
    ///
    /// # Errors
    /// If the data do not suit the problem or `dim`.
    pub fn from_table(kind: Kind, dim: Option<usize>, table: Table) -> Result<Self> {
        let (dim, columns, values) = if kind.recipe().shape == Shape::Vectors {
            let columns = table.columns();
            if let Some(dim) = dim {
                ensure!(
                    dim == columns,
                    "the data have {columns} columns, but the dimension asked for is {dim}"
                );
            }
            (
                Some(columns),
                columns,
                table.sorted_by_number().values().to_vec(),
            )
        } else {
            (dim, 1, table.into_vector()?)
        };
        let data = Data { columns, values };
        let rows = data.rows();
        ensure!(
            (2..=MAX_ROWS).contains(&rows),
            "it takes 2 to {MAX_ROWS} observations, and there are {rows}"
        );
        Self::new(kind, checked_dim(kind, dim)?, data)
    }

    fn new(kind: Kind, dim: usize, data: Data) -> Result<Self> {
        let definition = (kind.recipe().define)(dim, &data)?;
        for (name, value) in &definition.summaries {
            ensure!(value.is_finite(), "the data's summary {name} is {value}");
        }
        let corner = |end: usize| {
            definition
                .parameters
                .iter()
                .map(|(_, bounds)| bounds[end])
                .collect()
        };
        let prior = Uniform::new(corner(0), corner(1))?;
        let observed = definition
            .summaries
            .iter()
            .map(|&(_, value)| value)
            .collect();
        Ok(Self {
            kind,
            dim,
            data,
            prior,
            observed,
            definition,
        })
    }

    /// Which problem this is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The dimension d. Some problems have more parameters than that.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The raw observations, row after row. With the kind and dimension they identify the problem.
    pub fn data(&self) -> &[f64] {
        &self.data.values
    }

    /// The prior, which is uniform on a box.
    pub fn prior(&self) -> Uniform<Heap> {
        self.prior.clone()
    }

    /// The name of each parameter.
    pub fn parameter_names(&self) -> Vec<String> {
        self.definition
            .parameters
            .iter()
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// The name of each summary.
    pub fn summary_names(&self) -> Vec<String> {
        self.definition
            .summaries
            .iter()
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// The summaries of the data.
    pub fn observed(&self) -> &[f64] {
        &self.observed
    }

    /// A number of simulations that takes a few seconds.
    pub fn default_budget(&self) -> u64 {
        self.kind.recipe().budget
    }

    /// Where to stop lowering the tolerance, for a simulator with no noise.
    pub fn default_tolerance(&self) -> Option<f64> {
        matches!(self.definition.simulator, Simulator::Gene(_)).then(|| gene::tolerance(&self.data))
    }

    /// Simulates the summaries of one parameter vector in each lane.
    ///
    /// # Panics
    /// May panic unless there is one entry for each parameter and each summary.
    pub fn simulate_lanes<const L: usize>(
        &self,
        theta: &[Lanes<f64, L>],
        rng: &mut Streams<L>,
        summaries: &mut [Lanes<f64, L>],
    ) {
        simd::run(
            #[inline(always)]
            || match &self.definition.simulator {
                Simulator::Gaussian(model) => model.simulate(theta, rng, summaries),
                Simulator::Funnel(model) => model.simulate(theta, rng, summaries),
                Simulator::Banana(model) => model.simulate(theta, rng, summaries),
                Simulator::Shell(model) => model.simulate(theta, rng, summaries),
                Simulator::Gene(model) => model.simulate(theta, summaries),
                Simulator::Influenza => influenza::simulate(theta, rng, summaries),
                Simulator::TwoMoons => toys::two_moons(theta, rng, summaries),
                Simulator::SpikeAndSlab => toys::spike_and_slab(theta, rng, summaries),
            },
        );
    }
}

impl Model<Heap, Heap> for &Problem {
    fn simulate<const L: usize>(&mut self, batch: &mut Batch<Heap, Heap, L>) {
        let lanes = batch.lanes();
        self.simulate_lanes(lanes.theta, lanes.streams, lanes.summaries);
    }
}

fn checked_dim(kind: Kind, dim: Option<usize>) -> Result<usize> {
    let &Recipe {
        name,
        shape,
        least_dim,
        ..
    } = kind.recipe();
    if shape == Shape::Fixed {
        ensure!(
            dim.is_none_or(|dim| dim == least_dim),
            "{name} always has dimension {least_dim}"
        );
        return Ok(least_dim);
    }
    let dim = dim.unwrap_or(DEFAULT_DIM);
    ensure!(
        (least_dim..=MAX_DIM).contains(&dim),
        "the dimension of {name} must be from {least_dim} to the limit of {MAX_DIM}, not {dim}"
    );
    Ok(dim)
}
