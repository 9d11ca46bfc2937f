//! The CSV files of a run.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use super::{Draws, Particles, write_atomically};

/// The columns that `draws.csv` has before the parameters.
const DRAW_COLUMNS: [&str; 3] = [".chain", ".iteration", ".draw"];
/// The columns that `particles.csv` has before the parameters.
const PARTICLE_COLUMNS: [&str; 2] = ["weight", "distance"];

impl Draws {
    /// Writes the draws as R's posterior package reads them, with chains and draws counted from 1.
    pub fn write_csv(&self, path: &Path) -> Result<()> {
        let chain_len = self.chain_len();
        write_atomically(path, |file| {
            write_header(file, &DRAW_COLUMNS, self.names())?;
            let mut line = Vec::new();
            for (draw, row) in self.rows().enumerate() {
                let (chain, iteration) = (draw / chain_len + 1, draw % chain_len + 1);
                write!(line, "{chain},{iteration},{},", draw + 1)?;
                finish_line(file, &mut line, row)?;
            }
            Ok(())
        })
    }
}

impl Particles {
    /// Writes each particle's weight, distance and parameters.
    pub fn write_csv(&self, path: &Path, names: &[String]) -> Result<()> {
        write_atomically(path, |file| {
            write_header(file, &PARTICLE_COLUMNS, names)?;
            let mut line = Vec::new();
            for ((row, &weight), &distance) in self.rows().zip(&self.weights).zip(&self.distances) {
                push_fields(&mut line, &[weight, distance]);
                finish_line(file, &mut line, row)?;
            }
            Ok(())
        })
    }
}

/// Only names can need quotes, so only they go through the CSV writer.
fn write_header(file: &mut dyn Write, columns: &[&str], names: &[String]) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(file);
    let names = names.iter().map(String::as_str);
    table.write_record(columns.iter().copied().chain(names))?;
    table.flush()
}

/// Each number has the fewest digits that read back exactly, and a comma after it.
fn push_fields(line: &mut Vec<u8>, numbers: &[f64]) {
    let mut digits = ryu::Buffer::new();
    for &number in numbers {
        line.extend_from_slice(digits.format(number).as_bytes());
        line.push(b',');
    }
}

/// Writes `line` with `numbers` at its end, and empties it for the next row.
fn finish_line(file: &mut dyn Write, line: &mut Vec<u8>, numbers: &[f64]) -> io::Result<()> {
    push_fields(line, numbers);
    line.pop();
    line.push(b'\n');
    file.write_all(line)?;
    line.clear();
    Ok(())
}

/// Refuses parameter names that would not stay themselves in a CSV file or on a terminal.
pub fn check_names(names: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        ensure!(!name.trim().is_empty(), "a parameter has an empty name");
        ensure!(
            !name.chars().any(char::is_control),
            "the parameter name {name:?} holds a control character"
        );
        ensure!(
            !name.trim_start().starts_with(['=', '+', '-', '@']),
            "a spreadsheet would run the parameter name {name:?} as a formula; start it with a letter"
        );
        ensure!(
            !DRAW_COLUMNS
                .iter()
                .chain(&PARTICLE_COLUMNS)
                .any(|column| column == name),
            "the parameter name {name:?} is taken by a column of the result files; choose another"
        );
        ensure!(seen.insert(name), "two parameters are named {name:?}");
    }
    Ok(())
}
