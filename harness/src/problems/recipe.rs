//! What the file of each problem provides.

use agnesi::Stream;
use anyhow::Result;

use super::data::Data;
use super::{banana, funnel, gaussian, gene, shell};

/// How to make one kind of problem.
pub(super) struct Recipe {
    pub name: &'static str,
    pub description: &'static str,
    pub shape: Shape,
    pub least_dim: usize,
    /// A few seconds' worth of simulations.
    pub budget: u64,
    /// Data from the true parameters, at a dimension.
    pub generate: fn(usize, &mut Stream) -> Data,
    pub define: fn(usize, &Data) -> Result<Definition>,
}

/// How the data are laid out, and so where the dimension comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// One column for each dimension.
    Vectors,
    /// One column, whatever the dimension.
    Scalars,
    /// One column, and no choice of dimension.
    Fixed,
}

/// What a problem makes of its data.
#[derive(Clone, Debug)]
pub(super) struct Definition {
    /// Names, and the bounds of the uniform prior.
    pub parameters: Vec<(String, [f64; 2])>,
    /// Names and observed values.
    pub summaries: Vec<(String, f64)>,
    pub simulator: Simulator,
}

/// An enum, because a method that is generic over the lane width cannot be called through `dyn`.
#[derive(Clone, Debug)]
pub(super) enum Simulator {
    Gaussian(gaussian::Gaussian),
    Funnel(funnel::Funnel),
    Banana(banana::Banana),
    Shell(shell::Shell),
    Gene(gene::Gene),
    Influenza,
    TwoMoons,
    SpikeAndSlab,
}

/// One attempt at a posterior draw. It may ignore the prior's box, which the caller enforces.
pub(super) type Attempt<'a> = Box<dyn FnMut(&mut Stream) -> Option<Vec<f64>> + 'a>;

/// The log likelihood of the raw data, up to a constant.
pub(super) type LnLikelihood = Box<dyn Fn(&[f64]) -> f64>;

/// Names items `stem1`, `stem2` and so on.
pub(super) fn numbered<T>(
    stem: &str,
    items: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = (String, T)> {
    (1..)
        .zip(items)
        .map(move |(number, item)| (format!("{stem}{number}"), item))
}
