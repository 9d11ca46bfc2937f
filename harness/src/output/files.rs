//! The CSV files, and writing any file so that it is never seen half done.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;

use super::draws::{DRAW_COLUMNS, PARTICLE_COLUMNS};
use super::{Draws, Particles};

/// Replaces the file at `path` with what `write` produces, or leaves it as it was.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        let mut file = BufWriter::with_capacity(1 << 16, AtomicWriteFile::open(path)?);
        write(&mut file)?;
        file.into_inner()?.commit()
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// One number of a CSV file.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// A count.
    Count(usize),
    /// A float, written with the fewest digits that read back exactly.
    Float(f64),
}

/// Writes a table of numbers atomically, under a header that is quoted where it must be.
pub fn write_csv<'a>(
    path: &Path,
    header: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = Field>>,
) -> Result<()> {
    write_atomically(path, |file| {
        let mut table = csv::Writer::from_writer(file);
        table.write_record(header)?;
        let mut digits = ryu::Buffer::new();
        for row in rows {
            for field in row {
                match field {
                    Field::Count(count) => table.write_field(count.to_string())?,
                    Field::Float(float) => table.write_field(digits.format(float))?,
                }
            }
            table.write_record(None::<&[u8]>)?;
        }
        table.flush()
    })
}

impl Draws {
    /// Writes the draws as R's posterior package reads them, with chains and draws counted from 1.
    pub fn write_csv(&self, path: &Path) -> Result<()> {
        let chain_len = self.chain_len();
        let rows = self.rows().enumerate().map(|(draw, row)| {
            let place = [draw / chain_len, draw % chain_len, draw].map(|at| Field::Count(at + 1));
            place
                .into_iter()
                .chain(row.iter().copied().map(Field::Float))
        });
        let names = self.names().iter().map(String::as_str);
        write_csv(path, DRAW_COLUMNS.into_iter().chain(names), rows)
    }
}

impl Particles {
    /// Writes each particle's weight, distance and parameters.
    pub fn write_csv(&self, path: &Path, names: &[String]) -> Result<()> {
        let rows = self.rows().zip(self.weights.iter().zip(&self.distances));
        let rows = rows.map(|(row, (&weight, &distance))| {
            [weight, distance]
                .into_iter()
                .chain(row.iter().copied())
                .map(Field::Float)
        });
        let names = names.iter().map(String::as_str);
        write_csv(path, PARTICLE_COLUMNS.into_iter().chain(names), rows)
    }
}
