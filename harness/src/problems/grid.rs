//! Draws from a one-dimensional density that is known up to a constant.

use agnesi::{Stream, math};

/// A unimodal density, tabulated over the range that holds its mass.
pub(super) struct Grid {
    low: f64,
    step: f64,
    cumulative: Vec<f64>,
}

impl Grid {
    pub fn new(mut low: f64, mut high: f64, ln_density: impl Fn(f64) -> f64) -> Self {
        const SEARCH_CELLS: usize = 64;
        const CELLS: usize = 2000;
        const NEGLIGIBLE: f64 = 1e-13;

        let tabulate = |low: f64, high: f64, cells: usize| -> (f64, Vec<f64>) {
            let step = (high - low) / cells as f64;
            let ln_masses: Vec<f64> = (0..cells)
                .map(|i| ln_density(low + (i as f64 + 0.5) * step))
                .collect();
            let peak = ln_masses.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            (
                step,
                ln_masses
                    .iter()
                    .map(|ln_mass| math::exp(ln_mass - peak))
                    .collect(),
            )
        };
        // Each pass can narrow the range twentyfold.
        for _ in 0..4 {
            let (step, masses) = tabulate(low, high, SEARCH_CELLS);
            let first = masses
                .iter()
                .position(|&mass| mass > NEGLIGIBLE)
                .unwrap_or(0);
            let spare = masses
                .iter()
                .rev()
                .position(|&mass| mass > NEGLIGIBLE)
                .unwrap_or(0);
            low += first.saturating_sub(1) as f64 * step;
            high -= spare.saturating_sub(1) as f64 * step;
        }
        let (step, mut cumulative) = tabulate(low, high, CELLS);
        for i in 1..CELLS {
            cumulative[i] += cumulative[i - 1];
        }
        Self {
            low,
            step,
            cumulative,
        }
    }

    /// A cell by its mass, then a uniform point in it.
    pub fn draw(&self, rng: &mut Stream) -> f64 {
        let level = rng.uniform(0.0, self.cumulative[self.cumulative.len() - 1]);
        let cell = self.cumulative.partition_point(|&mass| mass < level);
        self.low + (cell as f64 + rng.unit::<f64>()) * self.step
    }
}
