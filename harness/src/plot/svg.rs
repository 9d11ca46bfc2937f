//! Laying a figure out and writing it as SVG.
//!
//! Lengths are in half pixels, so that whole numbers are fine enough for a smooth curve.

use maud::{Markup, Render, html};

use super::axis::Ruler;
use super::figure::{Figure, Mark, Shape, Size};
use super::path::Path;

/// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
const COLOURS: [&str; 8] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222", "#8c7a00",
];
const FONT: i32 = 24;
const LINE: i32 = 32;
const GAP: i32 = 10;
/// A generous width for one character, since text cannot be measured here.
const CHARACTER: i32 = 15;
const SWATCH: i32 = 34;

/// The rectangle that holds the marks.
struct Frame<'a> {
    x: Ruler<'a>,
    y: Ruler<'a>,
    left: i32,
    right: i32,
    top: i32,
    bottom: i32,
}

impl Frame<'_> {
    fn across(&self, fraction: f64) -> i32 {
        self.left + (fraction.clamp(0.0, 1.0) * f64::from(self.right - self.left)).round() as i32
    }

    fn up(&self, fraction: f64) -> i32 {
        self.bottom - (fraction.clamp(0.0, 1.0) * f64::from(self.bottom - self.top)).round() as i32
    }

    fn trace(&self, mark: &Mark) -> Path {
        let fractions: Vec<_> = mark
            .points
            .iter()
            .map(|&(x, y)| (self.x.fraction(x), self.y.fraction(y)))
            .collect();
        let place = |&(x, y): &(f64, f64)| (self.across(x), self.up(y));
        let inside = |fraction: f64| (0.0..=1.0).contains(&fraction);
        let defined = |point: &&(f64, f64)| point.0.is_finite() && point.1.is_finite();
        let mut path = Path::default();
        match (mark.shape, fractions.as_slice()) {
            (Shape::Horizontal, &[(_, y)]) if inside(y) => {
                path.segment(place(&(0.0, y)), place(&(1.0, y)))
            }
            (Shape::Vertical, &[(x, _)]) if inside(x) => {
                path.segment(place(&(x, 0.0)), place(&(x, 1.0)))
            }
            (Shape::Dots | Shape::Cloud, points) => {
                let shown = points
                    .iter()
                    .filter(|point| inside(point.0) && inside(point.1));
                shown.map(place).for_each(|dot| path.segment(dot, dot));
            }
            (Shape::Intervals, points) => {
                let pairs = points
                    .chunks_exact(2)
                    .filter(|ends| ends.iter().all(|end| defined(&end)));
                pairs.for_each(|ends| path.segment(place(&ends[0]), place(&ends[1])));
            }
            (_, points) => points
                .iter()
                .filter(defined)
                .map(place)
                .for_each(|p| path.line_to(p)),
        }
        path
    }
}

impl Figure {
    /// The figure as a stand-alone SVG document, which is also valid inside HTML.
    pub fn svg(&self) -> String {
        self.render().into_string()
    }

    /// Each label once, in order of first use.
    fn labels(&self) -> Vec<&str> {
        let mut labels = Vec::new();
        for mark in &self.marks {
            if !labels.contains(&mark.label.as_str()) {
                labels.push(mark.label.as_str());
            }
        }
        labels
    }

    fn draw(&self, mark: &Mark, path: &Path) -> Markup {
        let index = self
            .labels()
            .iter()
            .position(|&label| label == mark.label)
            .unwrap_or(0);
        let is_rule = matches!(mark.shape, Shape::Horizontal | Shape::Vertical);
        let colour = if is_rule && mark.label.is_empty() {
            "#555"
        } else {
            COLOURS[index % COLOURS.len()]
        };
        let (width, opacity) = match mark.shape {
            Shape::Line | Shape::Dashed => (4, None),
            Shape::Hairline => (2, Some(".7")),
            Shape::Dots => (12, None),
            Shape::Cloud => (6, Some(".5")),
            Shape::Band => (0, None),
            Shape::Bars | Shape::Horizontal | Shape::Vertical => (2, None),
            Shape::Intervals => (6, Some(".5")),
        };
        let filled = matches!(mark.shape, Shape::Band | Shape::Bars);
        let dashes = (is_rule || mark.shape == Shape::Dashed).then_some("9 9");
        html! {
            path d=(path.data()) stroke=(colour) stroke-width=(width) opacity=[opacity]
                stroke-dasharray=[dashes] fill=[filled.then_some(colour)]
                fill-opacity=[filled.then_some(".25")] {}
        }
    }

    /// The legend, in rows under the baseline `top`, and its last baseline.
    fn legend(&self, top: i32, width: i32) -> (Markup, i32) {
        let (mut x, mut y) = (width, top);
        let mut entries = Vec::new();
        for label in self
            .labels()
            .into_iter()
            .filter(|l| self.has_legend && !l.is_empty())
        {
            let length = SWATCH + text_width(label) + 2 * GAP;
            if x + length > width {
                (x, y) = (GAP, y + LINE);
            }
            entries.push(html! {
                @for mark in self.marks.iter().filter(|mark| mark.label == label) {
                    (self.draw(mark, &swatch(mark.shape, x, y - FONT / 3)))
                }
                text x=(x + SWATCH + GAP) y=(y) fill="#333" { (label) }
            });
            x += length;
        }
        (html! { @for entry in entries { (entry) } }, y)
    }
}

impl Render for Figure {
    fn render(&self) -> Markup {
        let (width, frame_height, wanted_ticks) = match self.size {
            Size::Normal => (820, 400, 7),
            Size::Small => (520, 210, 6),
            Size::Cell => (400, 250, 5),
        };
        let room = |text: &str| if text.is_empty() { 0 } else { LINE };
        let titles = wrap(&self.title, width / CHARACTER);
        let notes = wrap(&self.note, width / (CHARACTER - 3));
        let baseline = |line: usize| LINE * (line as i32 + 1);
        let (legend, legend_end) = self.legend(baseline(titles.len() + notes.len()) - LINE, width);

        let points = || self.marks.iter().flat_map(|mark| &mark.points);
        let (x, y) = (
            self.x.fit(points().map(|p| p.0)),
            self.y.fit(points().map(|p| p.1)),
        );
        let y_ticks = y.ticks(wanted_ticks);
        // The cells of a pair plot keep one margin, so that their frames line up.
        let least_margin = if self.size == Size::Cell {
            4 * CHARACTER
        } else {
            GAP
        };
        let left = room(&self.y.label) + GAP + widest(&y_ticks).max(least_margin).min(width / 2);
        let (right, top) = (width - 2 * GAP, legend_end + 2 * GAP);
        let fits = |ticks: &Vec<_>| (widest(ticks) + GAP) * ticks.len() as i32 <= right - left;
        let x_ticks = (2..=wanted_ticks)
            .rev()
            .map(|n| x.ticks(n))
            .find(fits)
            .unwrap_or_else(|| x.ticks(2));
        let frame = Frame {
            x,
            y,
            left,
            right,
            top,
            bottom: top + frame_height,
        };
        let bottom = frame.bottom;
        let height = bottom + LINE + room(&self.x.label) + GAP;

        let mut grid = Path::default();
        x_ticks
            .iter()
            .map(|t| frame.across(t.0))
            .for_each(|x| grid.segment((x, top), (x, bottom)));
        y_ticks
            .iter()
            .map(|t| frame.up(t.0))
            .for_each(|y| grid.segment((left, y), (right, y)));
        // A label at the very end of the axis is nudged in rather than cut off.
        let centre = |at: f64, label: &str| {
            let half = text_width(label) / 2;
            frame.across(at).min(width - half).max(half)
        };
        let name = match self.title.as_str() {
            "" => format!("{} against {}", self.y.label, self.x.label),
            title => title.to_owned(),
        };
        html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) }
                width=(width / 2) role="img" font-family="Helvetica,Arial,sans-serif" font-size=(FONT)
                fill="#333" style="background:#fff" {
                title { (name) }
                @for (line, text) in titles.iter().enumerate() {
                    text x=(GAP) y=(baseline(line)) font-weight="600" { (text) }
                }
                @for (line, text) in notes.iter().enumerate() {
                    text x=(GAP) y=(baseline(titles.len() + line)) font-size=(FONT - 2) fill="#666" { (text) }
                }
                g fill="none" stroke-linecap="round" stroke-linejoin="round" {
                    path d=(grid.data()) stroke="#e6e6e6" stroke-width="2" {}
                    path d={ "M" (left) " " (top) "V" (bottom) "H" (right) } stroke="#888" stroke-width="2" {}
                    @for mark in &self.marks { (self.draw(mark, &frame.trace(mark))) }
                    (legend)
                }
                g text-anchor="end" {
                    @for (at, label) in &y_ticks {
                        text x=(left - GAP) y=(frame.up(*at) + FONT / 3) { (label) }
                    }
                }
                g text-anchor="middle" {
                    @for (at, label) in &x_ticks {
                        text x=(centre(*at, label)) y=(bottom + LINE) { (label) }
                    }
                    @if !self.x.label.is_empty() {
                        text x=((left + right) / 2) y=(height - GAP) { (shorten(&self.x.label, right - left)) }
                    }
                    @if !self.y.label.is_empty() {
                        text transform="rotate(-90)" x=(-(top + bottom) / 2) y=(FONT) {
                            (shorten(&self.y.label, frame_height + 2 * top.min(LINE)))
                        }
                    }
                }
            }
        }
    }
}

/// A sample of a mark for the legend, with its left end at `(x, y)`.
fn swatch(shape: Shape, x: i32, y: i32) -> Path {
    let (middle, end) = (x + SWATCH / 2, x + SWATCH);
    let mut path = Path::default();
    match shape {
        Shape::Dots | Shape::Cloud => path.segment((middle, y), (middle, y)),
        Shape::Intervals => path.segment((middle, y - GAP), (middle, y + GAP)),
        Shape::Band | Shape::Bars => {
            let corners = [(x, y + GAP), (x, y - GAP), (end, y - GAP), (end, y + GAP)];
            corners.into_iter().for_each(|corner| path.line_to(corner));
        }
        _ => path.segment((x, y), (end, y)),
    }
    path
}

fn text_width(text: &str) -> i32 {
    CHARACTER * text.chars().count() as i32
}

fn widest(ticks: &[(f64, String)]) -> i32 {
    ticks
        .iter()
        .map(|(_, label)| text_width(label))
        .max()
        .unwrap_or(0)
}

/// Cuts the middle out of text wider than `width`: long names tend to differ at their ends.
fn shorten(text: &str, width: i32) -> String {
    if text_width(text) <= width {
        return text.to_owned();
    }
    let characters: Vec<char> = text.chars().collect();
    let half = (width / CHARACTER - 1) as usize / 2;
    characters[..half]
        .iter()
        .chain(&['…'])
        .chain(&characters[characters.len() - half..])
        .collect()
}

/// Breaks text at spaces into lines of at most `columns` characters.
fn wrap(text: &str, columns: i32) -> Vec<String> {
    let width = columns * CHARACTER;
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace().map(|word| shorten(word, width)) {
        match lines.last_mut() {
            Some(line) if text_width(line) + text_width(&word) < width => line.extend([" ", &word]),
            _ => lines.push(word),
        }
    }
    lines
}
