//! One measure against `x`, with a median and a range for each series.

use super::results::{Results, Spread};
use crate::plot::{Axis, Figure};

pub(super) struct Chart {
    measure: &'static str,
    /// None if `x` names categories.
    x: Option<Axis>,
    y: Axis,
    exact: Option<&'static str>,
    ideal: Option<f64>,
}

impl Chart {
    /// Dots, for an `x` that names categories.
    pub fn dots(measure: &'static str) -> Self {
        Self {
            measure,
            x: None,
            y: Axis::linear(measure),
            exact: None,
            ideal: None,
        }
    }

    /// Lines, for an `x` that is a number.
    pub fn lines(measure: &'static str, x: Axis) -> Self {
        Self {
            x: Some(x),
            ..Self::dots(measure)
        }
    }

    /// Makes the vertical axis logarithmic.
    pub fn log(self) -> Self {
        Self {
            y: Axis::log(self.measure),
            ..self
        }
    }

    /// Draws the lines through a closed form, and the measure as dots.
    pub fn beside(self, exact: &'static str) -> Self {
        Self {
            exact: Some(exact),
            ..self
        }
    }

    /// Rules a line at the value that a perfect sampler would give.
    pub fn ideal(self, value: f64) -> Self {
        Self {
            ideal: Some(value),
            ..self
        }
    }

    pub fn draw(&self, results: &Results, note: &str) -> Figure {
        let categories = results.distinct(self.measure, |row| row.x.as_str());
        let all_series = results.distinct(self.measure, |row| row.series.as_str());
        let x_axis = self
            .x
            .clone()
            .unwrap_or_else(|| Axis::categories(categories.iter().copied()));
        let title = self.exact.map_or(self.measure.to_owned(), |_| {
            format!("{} (lines are exact)", self.measure)
        });
        let mut figure = Figure::new(title, x_axis, self.y.clone()).note(note);
        for (index, series) in all_series.iter().enumerate() {
            // The series of one category stand side by side.
            let shift = 0.6 * ((index as f64 + 0.5) / all_series.len() as f64 - 0.5);
            let points = |measure: &str| {
                let mut points = Vec::new();
                for (place, x) in results
                    .distinct(measure, |row| &row.x)
                    .into_iter()
                    .enumerate()
                {
                    let at = if self.x.is_some() {
                        x.parse().unwrap_or(f64::NAN)
                    } else {
                        place as f64 + shift
                    };
                    points.push((at, Spread::of(&results.values(measure, series, x))));
                }
                points.retain(|(_, spread)| !spread.median.is_nan());
                points.sort_by(|a, b| a.0.total_cmp(&b.0));
                points.into_iter()
            };
            let medians = |measure| points(measure).map(|(x, spread)| (x, spread.median));
            let ranges = points(self.measure).map(|(x, spread)| (x, spread.least, spread.most));
            figure = match (&self.x, self.exact) {
                (Some(_), None) => figure
                    .line(series, medians(self.measure))
                    .band(series, ranges),
                (_, None) => figure
                    .dots(series, medians(self.measure))
                    .intervals(series, ranges),
                (_, Some(exact)) => figure
                    .line(series, medians(exact))
                    .dots(series, medians(self.measure))
                    .intervals(series, ranges),
            };
        }
        self.ideal
            .into_iter()
            .fold(figure, |figure, value| figure.horizontal("ideal", value))
    }
}
