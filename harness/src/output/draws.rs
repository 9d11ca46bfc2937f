//! Draws from a posterior, and the figures that describe each parameter.

use serde::Serialize;

/// Equally weighted draws of named quantities, in chains of one length.
#[derive(Clone, Debug, PartialEq)]
pub struct Draws {
    names: Vec<String>,
    chains: usize,
    values: Vec<f64>,
}

impl Draws {
    /// Takes `values` row by row, one whole chain after another.
    ///
    /// # Panics
    /// If there are no names or no chains, or the values do not fill chains of one length.
    pub fn new(names: Vec<String>, chains: usize, values: Vec<f64>) -> Self {
        assert!(
            !names.is_empty() && chains > 0,
            "draws need a name and a chain"
        );
        assert!(
            values.len().is_multiple_of(names.len() * chains),
            "the chains are ragged"
        );
        Self {
            names,
            chains,
            values,
        }
    }

    /// The name of each column.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of chains, which is 1 for ABC.
    pub fn chains(&self) -> usize {
        self.chains
    }

    /// The number of draws in all chains together.
    pub fn len(&self) -> usize {
        self.values.len() / self.names.len()
    }

    /// Whether there are no draws.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of draws in each chain.
    pub fn chain_len(&self) -> usize {
        self.len() / self.chains
    }

    /// All values, row by row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Each draw, one chain after another.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.values.chunks_exact(self.names.len())
    }

    /// The values of one column, one chain after another.
    pub fn column(&self, index: usize) -> Vec<f64> {
        self.rows().map(|row| row[index]).collect()
    }

    /// Describes each column.
    pub fn parameters(&self) -> Vec<Parameter> {
        let describe = |(index, name): (usize, &String)| Parameter::of(name, self.column(index));
        self.names.iter().enumerate().map(describe).collect()
    }
}

/// A weighted ABC population.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particles {
    /// The weights, which sum to 1.
    pub weights: Vec<f64>,
    /// How far each particle's simulation was from the data.
    pub distances: Vec<f64>,
    /// The parameters, row by row.
    pub values: Vec<f64>,
}

impl Particles {
    /// The parameters of each particle.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        let dim = self
            .values
            .len()
            .checked_div(self.weights.len())
            .unwrap_or(1);
        self.values.chunks_exact(dim)
    }
}

/// The marginal posterior of one parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parameter {
    /// The parameter's name.
    pub name: String,
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The 5% quantile.
    pub q05: f64,
    /// The median.
    pub q50: f64,
    /// The 95% quantile.
    pub q95: f64,
}

impl Parameter {
    /// Describes equally weighted values. Quantiles interpolate, as R's and NumPy's do by default.
    pub fn of(name: &str, mut values: Vec<f64>) -> Self {
        let count = values.len() as f64;
        // Measuring from one of the values keeps a fixed parameter exact.
        let origin = values.first().copied().unwrap_or(f64::NAN);
        let mean = origin + values.iter().map(|value| value - origin).sum::<f64>() / count;
        let squares: f64 = values
            .iter()
            .map(|value| (value - mean) * (value - mean))
            .sum();
        let sd = (squares / (count - 1.0).max(1.0)).sqrt();
        let [q05, q50, q95] = [0.05, 0.5, 0.95].map(|share| quantile(&mut values, share));
        Self {
            name: name.to_owned(),
            mean,
            sd,
            q05,
            q50,
            q95,
        }
    }
}

/// Reorders `values`, in O(n).
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else {
        return f64::NAN;
    };
    let position = share * last as f64;
    let (_, &mut below, rest) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let above = rest.iter().copied().min_by(f64::total_cmp).unwrap_or(below);
    below + position.fract() * (above - below)
}
