//! An experiment's measurements, as one long table.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::output::{text, write_atomically};

/// One measurement, and one line of the CSV file.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Row {
    pub measure: String,
    pub series: String,
    pub x: String,
    pub replicate: u64,
    pub value: f64,
}

#[derive(Debug)]
pub(super) struct Results(pub Vec<Row>);

impl Results {
    /// The table at `path`, if there is such a file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let read = || {
            csv::Reader::from_path(path)?
                .deserialize()
                .collect::<csv::Result<_>>()
                .map(Self)
        };
        let unreadable = || {
            format!(
                "cannot read {} (remove it to compute it again)",
                path.display()
            )
        };
        path.exists()
            .then(|| read().with_context(unreadable))
            .transpose()
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_atomically(path, |file| {
            let mut table = csv::Writer::from_writer(file);
            self.0.iter().try_for_each(|row| table.serialize(row))?;
            table.flush()
        })
    }

    /// One value for each replicate.
    pub fn values(&self, measure: &str, series: &str, x: &str) -> Vec<f64> {
        let rows = self
            .0
            .iter()
            .filter(|row| row.measure == measure && row.series == series && row.x == x);
        rows.map(|row| row.value).collect()
    }

    /// The distinct values of a key among a measure's rows, in order of appearance.
    pub fn distinct<'a, K: PartialEq>(
        &'a self,
        measure: &str,
        key: impl Fn(&'a Row) -> K,
    ) -> Vec<K> {
        let mut seen = Vec::new();
        for key in self.0.iter().filter(|row| row.measure == measure).map(key) {
            if !seen.contains(&key) {
                seen.push(key);
            }
        }
        seen
    }
}

/// The median and range over replicates. All are NaN if there are none, or if one is NaN.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spread {
    pub least: f64,
    pub median: f64,
    pub most: f64,
}

impl Spread {
    pub fn of(values: &[f64]) -> Self {
        let is_defined = !values.is_empty() && !values.iter().any(|value| value.is_nan());
        let mut sorted = if is_defined {
            values.to_vec()
        } else {
            vec![f64::NAN]
        };
        // A ratio can be infinite, which an interpolating quantile would turn into NaN.
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        Self {
            least: sorted[0],
            median: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
            most: sorted[last],
        }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, median, most] = [self.least, self.median, self.most].map(text::figure);
        if least == most {
            f.write_str(&median)
        } else {
            write!(f, "{median} ({least} to {most})")
        }
    }
}
