//! SVG path data in few bytes.

use std::fmt::Write;

/// A path on whole-number coordinates, written as relative steps.
#[derive(Default)]
pub(super) struct Path {
    data: String,
    pen: (i32, i32),
}

impl Path {
    pub fn move_to(&mut self, point: (i32, i32)) {
        let (dx, dy) = self.step(point);
        self.write(format_args!("m{dx}{}{dy}", separator(dy)));
    }

    /// Starts the path if it is empty. A step of no length shows as a dot under round caps.
    pub fn line_to(&mut self, point: (i32, i32)) {
        if self.data.is_empty() {
            return self.move_to(point);
        }
        match self.step(point) {
            (dx, 0) => self.write(format_args!("h{dx}")),
            (0, dy) => self.write(format_args!("v{dy}")),
            (dx, dy) => self.write(format_args!("l{dx}{}{dy}", separator(dy))),
        }
    }

    pub fn segment(&mut self, from: (i32, i32), to: (i32, i32)) {
        self.move_to(from);
        self.line_to(to);
    }

    pub fn data(&self) -> &str {
        &self.data
    }

    fn step(&mut self, to: (i32, i32)) -> (i32, i32) {
        let from = std::mem::replace(&mut self.pen, to);
        (to.0 - from.0, to.1 - from.1)
    }

    fn write(&mut self, text: std::fmt::Arguments<'_>) {
        self.data
            .write_fmt(text)
            .expect("a String accepts any text");
    }
}

/// A minus sign separates two numbers by itself.
fn separator(next: i32) -> &'static str {
    if next < 0 { "" } else { " " }
}
