//! One parameter's draws, prepared once for all of its figures.

use crate::output::Outcome;
use crate::plot::{Axis, Sorted};

/// A positive parameter whose bulk spans this ratio may be drawn on a log axis.
const LOG_RATIO: f64 = 100.0;

pub(super) struct Column<'a> {
    pub name: &'a str,
    /// In the order drawn.
    pub draws: Vec<f64>,
    pub posterior: Sorted,
    pub prior: Sorted,
    is_log: bool,
    /// The range that every figure of this parameter shows.
    pub window: (f64, f64),
    /// How many draws lie beyond the window.
    pub hidden: usize,
}

impl<'a> Column<'a> {
    pub fn new(outcome: &'a Outcome, index: usize) -> Self {
        let draws = outcome.draws.column(index);
        let posterior: Sorted = draws.iter().copied().collect();
        let [least, low, median, high] = [0.0, 0.05, 0.5, 0.95].map(|q| posterior.quantile(q));
        // The median tells a spread over decades from a linear one that merely starts near zero.
        let is_log = least > 0.0 && high > LOG_RATIO * low && high > 8.0 * median;
        let (window, hidden) = if is_log {
            let logs: Sorted = posterior.values().iter().map(|v| v.ln()).collect();
            (
                (logs.bulk().0.exp(), logs.bulk().1.exp()),
                logs.count_outside_bulk(),
            )
        } else {
            (posterior.bulk(), posterior.count_outside_bulk())
        };
        let prior = outcome
            .prior_draws
            .iter()
            .flat_map(|draws| draws.column(index))
            .collect();
        Self {
            name: &outcome.draws.names()[index],
            draws,
            posterior,
            prior,
            is_log,
            window,
            hidden,
        }
    }

    /// Whether the draws differ at all.
    pub fn varies(&self) -> bool {
        self.posterior.quantile(0.0) < self.posterior.quantile(1.0)
    }

    /// The share of the draws below `value`, counting half of those equal to it.
    pub fn rank(&self, value: f64) -> f64 {
        let twice = self.posterior.count_below(value) + self.posterior.count_up_to(value);
        twice as f64 / (2 * self.posterior.values().len()) as f64
    }

    /// An axis on this parameter's scale, with no fixed range.
    pub fn scale(&self, label: &str) -> Axis {
        if self.is_log {
            Axis::log(label)
        } else {
            Axis::linear(label)
        }
    }

    /// An axis over this parameter's window.
    pub fn axis(&self, label: &str) -> Axis {
        self.scale(label).range(self.window.0, self.window.1)
    }
}

/// The indices of at most `most` of `length` items, evenly spread.
pub(super) fn thinned(length: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let count = length.min(most);
    (0..count).map(move |i| i * length / count)
}
