//! Writing a file so that it is never seen half done.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;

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
