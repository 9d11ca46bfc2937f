//! What a figure holds.

use super::{Axis, Sorted};

/// A titled pair of axes and the marks on them.
///
/// Marks with the same label share a colour and a legend entry; an empty label has no entry.
/// Points that are not finite are skipped.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(super) title: String,
    pub(super) note: String,
    pub(super) size: Size,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) marks: Vec<Mark>,
    pub(super) has_legend: bool,
}

/// The room that a figure is laid out for. It scales to any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Half a page, or a phone's width.
    Normal,
    /// One of many, four to a row.
    Small,
    /// A square of a pair plot.
    Cell,
}

#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub label: String,
    pub shape: Shape,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Line,
    Hairline,
    Dashed,
    Dots,
    Cloud,
    Band,
    Bars,
    /// Points in pairs, each the ends of a segment.
    Intervals,
    /// One point, whose other coordinate is NaN.
    Horizontal,
    Vertical,
}

/// More dots than this are drawn small and translucent.
const MOST_SOLID_DOTS: usize = 150;

impl Figure {
    /// An empty figure.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let (title, note) = (title.into(), String::new());
        Self {
            title,
            note,
            size: Size::Normal,
            x,
            y,
            marks: Vec::new(),
            has_legend: true,
        }
    }

    /// Adds a short line under the title.
    #[must_use]
    pub fn note(self, note: impl Into<String>) -> Self {
        Self {
            note: note.into(),
            ..self
        }
    }

    /// Lays the figure out for another size.
    #[must_use]
    pub fn size(self, size: Size) -> Self {
        Self { size, ..self }
    }

    /// Drops the legend, where the text around a group of figures explains them all.
    #[must_use]
    pub fn without_legend(self) -> Self {
        Self {
            has_legend: false,
            ..self
        }
    }

    fn mark(
        mut self,
        label: &str,
        shape: Shape,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let points = points.into_iter().collect();
        self.marks.push(Mark {
            label: label.to_owned(),
            shape,
            points,
        });
        self
    }

    /// Joins points with a line.
    #[must_use]
    pub fn line(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.mark(label, Shape::Line, points)
    }

    /// Joins points with a line thin enough to see others through.
    #[must_use]
    pub fn hairline(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.mark(label, Shape::Hairline, points)
    }

    /// Joins points with a dashed line.
    #[must_use]
    pub fn dashed(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.mark(label, Shape::Dashed, points)
    }

    /// Puts a dot at each point.
    #[must_use]
    pub fn dots(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points: Vec<_> = points.into_iter().collect();
        let crowded = points.len() > MOST_SOLID_DOTS || self.size == Size::Cell;
        self.mark(
            label,
            if crowded { Shape::Cloud } else { Shape::Dots },
            points,
        )
    }

    /// Shades between two curves, given as `(x, low, high)`.
    #[must_use]
    pub fn band(self, label: &str, spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let (lower, upper): (Vec<_>, Vec<_>) = spans
            .into_iter()
            .map(|(x, low, high)| ((x, low), (x, high)))
            .unzip();
        self.mark(
            label,
            Shape::Band,
            lower.into_iter().chain(upper.into_iter().rev()),
        )
    }

    /// Draws an upright bar for each `(x, low, high)`.
    #[must_use]
    pub fn intervals(self, label: &str, spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let ends = spans
            .into_iter()
            .flat_map(|(x, low, high)| [(x, low), (x, high)]);
        self.mark(label, Shape::Intervals, ends)
    }

    /// Draws the density of the [bulk](Sorted::bulk) of `values`; per decade on a log axis.
    #[must_use]
    pub fn histogram(self, label: &str, values: &[f64]) -> Self {
        let sample: Sorted = values.iter().map(|&v| self.x.straighten(v)).collect();
        let outline: Vec<_> = sample
            .histogram()
            .into_iter()
            .map(|(x, y)| (self.x.restore(x), y))
            .collect();
        self.mark(label, Shape::Bars, outline)
    }

    /// Rules a line across the figure at `y`.
    #[must_use]
    pub fn horizontal(self, label: &str, y: f64) -> Self {
        self.mark(label, Shape::Horizontal, [(f64::NAN, y)])
    }

    /// Rules a line down the figure at `x`.
    #[must_use]
    pub fn vertical(self, label: &str, x: f64) -> Self {
        self.mark(label, Shape::Vertical, [(x, f64::NAN)])
    }
}
