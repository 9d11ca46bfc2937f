//! Files that users write.

mod command;
mod model;
mod number;
mod observed;
mod parameter;
mod rows;
mod table;

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};

pub use command::Command;
pub use model::{Distance, ModelFile};
pub use observed::Observed;
pub use parameter::Parameter;
pub use table::Table;

/// Turns offsets into a file's text into line numbers for messages.
#[derive(Clone, Copy)]
struct Lines<'a>(&'a str);

impl Lines<'_> {
    fn at(self, offset: usize) -> String {
        let earlier = self.0.bytes().take(offset).filter(|&byte| byte == b'\n');
        format!("line {}", earlier.count() + 1)
    }
}

/// Reads a text file of at most `limit` bytes: UTF-8, or UTF-16 with a byte-order mark.
fn read_text(path: &Path, limit: u64) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= limit,
        "{} is larger than the limit of {} MiB",
        path.display(),
        limit >> 20
    );
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !text.contains('\0'),
        "{} is not a text file: save it as plain text or CSV, in UTF-8",
        path.display()
    );
    Ok(text.into_owned())
}

/// The start of a user's text, quoted and escaped for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
