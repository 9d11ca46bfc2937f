//! Raw observations.

/// A table with one row for each observation.
#[derive(Clone, Debug)]
pub(super) struct Data {
    pub columns: usize,
    pub values: Vec<f64>,
}

impl Data {
    /// Fills a table row by row with `draw(column)`.
    pub fn generate(rows: usize, columns: usize, draw: impl FnMut(usize) -> f64) -> Self {
        let values = (0..columns)
            .cycle()
            .take(rows * columns)
            .map(draw)
            .collect();
        Self { columns, values }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    fn column(&self, index: usize) -> impl Iterator<Item = f64> {
        self.values[index..].iter().step_by(self.columns).copied()
    }

    pub fn means(&self) -> Vec<f64> {
        let mean = |index| self.column(index).sum::<f64>() / self.rows() as f64;
        (0..self.columns).map(mean).collect()
    }

    /// Sample variances, which divide by one less than the number of rows.
    pub fn variances(&self) -> Vec<f64> {
        let variance = |(index, mean): (usize, f64)| {
            let squares = self.column(index).map(|x| (x - mean) * (x - mean));
            squares.sum::<f64>() / (self.rows() - 1) as f64
        };
        self.means().into_iter().enumerate().map(variance).collect()
    }

    /// The first value that fails a test, described for an error message.
    pub fn first_failing(&self, is_valid: impl Fn(f64) -> bool) -> Option<String> {
        let at = self.values.iter().position(|&value| !is_valid(value))?;
        let (row, column) = (at / self.columns + 1, at % self.columns + 1);
        Some(format!(
            "observation {row}, column {column} is {}",
            self.values[at]
        ))
    }
}

/// Whether a value is a whole number from 0 to `most`.
pub(super) fn is_count(value: f64, most: f64) -> bool {
    (0.0..=most).contains(&value) && value.fract() == 0.0
}
