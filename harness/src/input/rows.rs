//! The text of a table, cut into rows and cells.

use anyhow::{Context, Result};

use super::number::Content;

/// In order of preference. Commas come after the marks that accompany decimal commas.
const SEPARATORS: [u8; 5] = *b"\t;|, ";

pub(super) struct Cell {
    pub(super) text: String,
    pub(super) content: Content,
}

pub(super) struct Row {
    pub(super) line: u64,
    pub(super) cells: Vec<Cell>,
}

impl Row {
    pub(super) fn filled(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| !cell.text.is_empty())
    }

    /// A damaged first row counts as data, so that it is reported and not taken for a header.
    pub(super) fn holds_data(&self) -> bool {
        let alone = self.filled().count() == 1;
        self.filled().all(|cell| cell.content == Content::Missing)
            || self.filled().any(|cell| {
                cell.content.value().is_some() || (alone && cell.content == Content::Garbled)
            })
    }

    /// `,0,1,2`: what pandas writes above an index and unnamed columns.
    fn numbers_the_columns(&self) -> bool {
        let mut names = self.cells.iter().skip(1).zip(0..);
        self.cells[0].text.is_empty() && names.all(|(cell, i)| cell.text == format!("{i}"))
    }
}

/// Spreadsheet errors such as `#N/A` start with the comment sign too, but they are cells.
fn is_remark(line: &str) -> bool {
    let comment = line.strip_prefix('#');
    line.starts_with("sep=") || comment.is_some_and(|rest| !rest.starts_with(char::is_uppercase))
}

/// The separator in the last line, where no title can confuse it.
fn separator(text: &str) -> u8 {
    let lines = text.lines().rev().map(str::trim);
    let mut data = lines.filter(|line| !is_remark(line) && line.contains(char::is_numeric));
    let last = data.next().unwrap_or_default();
    let unquoted: String = last.split('"').step_by(2).collect();
    let found = SEPARATORS.iter().find(|b| unquoted.as_bytes().contains(b));
    // A single column is split at nothing that its cells could hold.
    found.copied().unwrap_or(b'\t')
}

/// The rows that are neither empty nor remarks.
pub(super) fn split(text: &str) -> Result<Vec<Row>> {
    let separator = separator(text);
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        let start = record.position().context("a row has no position")?;
        let blank = text.bytes().skip(start.byte() as usize);
        let line = start.line() + blank.take_while(|&byte| byte == b'\n').count() as u64;
        let cells = record
            .iter()
            .map(|cell| cell.trim().trim_matches('"'))
            .filter(|cell| separator != b' ' || !cell.is_empty())
            .map(|cell| Cell {
                text: cell.to_owned(),
                content: Content::of(cell, separator),
            });
        let mut row = Row {
            line,
            cells: cells.collect(),
        };
        if row.filled().next().is_none_or(|cell| is_remark(&cell.text)) {
            continue;
        }
        if rows.is_empty() && row.numbers_the_columns() {
            let names = row.cells.iter_mut().skip(1);
            names.for_each(|cell| cell.content = Content::Word);
        }
        rows.push(row);
    }
    Ok(rows)
}

/// The words of the last comment above a line, where NumPy's `savetxt` puts a header.
pub(super) fn comment_above(text: &str, line: u64) -> Vec<String> {
    let above = text.lines().take(line as usize - 1);
    let comment = above.filter_map(|line| line.strip_prefix('#')).last();
    let words = comment
        .unwrap_or_default()
        .split(SEPARATORS.map(char::from));
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}
