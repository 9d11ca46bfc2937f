//! Numeric CSV files, as spreadsheets, R, pandas and NumPy save them.
//!
//! Whatever could be read in two ways is refused with its line, since a misread data set gives a
//! confident posterior for the wrong question.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{excerpt, number::Content, read_text};

const MAX_BYTES: u64 = 16 << 20;

/// A rectangle of finite numbers, with at least one row and one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: usize,
    values: Vec<f64>,
}

impl Table {
    /// Reads a file of at most 16 MiB. See [`Table::parse`] for what it may hold.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&read_text(path, MAX_BYTES)?).with_context(|| path.display().to_string())
    }

    /// Parses cells separated by commas, semicolons, tabs, bars or spaces.
    ///
    /// Titles, a header, comments, empty rows, margins, row names and columns of words are left
    /// out. Decimal commas are read where they cannot be mistaken.
    pub fn parse(text: &str) -> Result<Self> {
        let mut rows = split(text)?;
        let first = rows.iter().position(Row::holds_data);
        let mut body = rows.split_off(first.context("there are no numbers in it")?);
        let mut header = rows.pop();
        drop_empty_columns(header.as_mut(), &mut body);
        check_shape(header.as_ref(), &body)?;
        drop_labels(header.as_ref(), &mut body);
        let table = Self {
            columns: body[0].cells.len(),
            values: numbers(&body)?,
        };
        ensure!(
            header.is_some() || !table.starts_with_column_numbers(),
            "line {} counts 0, 1, 2, ..., so it may be a header or data: name the columns",
            body[0].line
        );
        Ok(table)
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The rows, from the top.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns)
    }

    /// All the numbers, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The numbers of a table that is one row or one column.
    pub fn into_vector(self) -> Result<Vec<f64>> {
        let (rows, columns) = (self.rows().len(), self.columns);
        ensure!(
            rows == 1 || columns == 1,
            "expected one row or one column of numbers, but found {rows} rows of {columns}"
        );
        Ok(self.values)
    }

    /// pandas heads unnamed columns with their numbers, which stand out above fractional data.
    fn starts_with_column_numbers(&self) -> bool {
        let (first, rest) = self.values.split_at(self.columns);
        self.columns > 1
            && first.iter().zip(0..).all(|(&x, i)| x == f64::from(i))
            && rest.iter().any(|x| x.fract() != 0.0)
    }
}

struct Cell {
    text: String,
    content: Content,
}

struct Row {
    line: u64,
    cells: Vec<Cell>,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| !cell.text.is_empty())
    }

    /// A damaged first row counts as data, so that it is reported and not taken for a header.
    fn holds_data(&self) -> bool {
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

/// The separator in the last line, where no title can confuse it. Commas come after the marks
/// that accompany decimal commas.
fn separator(text: &str) -> u8 {
    let lines = text.rsplit(['\n', '\r']).map(str::trim);
    let mut data = lines.filter(|line| !is_remark(line) && line.contains(char::is_numeric));
    let last = data.next().unwrap_or_default();
    let unquoted: String = last.split('"').step_by(2).collect();
    let found = b"\t;|, ".iter().find(|b| unquoted.as_bytes().contains(b));
    // A single column is split at nothing that its cells could hold.
    found.copied().unwrap_or(b'\t')
}

/// The rows that are neither empty nor remarks.
fn split(text: &str) -> Result<Vec<Row>> {
    let separator = separator(text);
    // With one kind of line end, the reader's line numbers are those an editor shows.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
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
                content: Content::of(cell),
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

/// Removes the margins that spreadsheets leave to the left and right of the data.
fn drop_empty_columns(header: Option<&mut Row>, body: &mut [Row]) {
    let mut rows: Vec<_> = body.iter_mut().chain(header).collect();
    let is_filled = |cell: &Cell| !cell.text.is_empty();
    let starts = rows
        .iter()
        .filter_map(|r| r.cells.iter().position(is_filled));
    let start = starts.min().unwrap_or(0);
    for row in &mut rows {
        let last = row.cells.iter().rposition(is_filled);
        row.cells.truncate(last.map_or(0, |last| last + 1));
        row.cells.drain(..start);
    }
}

fn check_shape(header: Option<&Row>, body: &[Row]) -> Result<()> {
    let first = &body[0];
    let width = first.cells.len();
    // One word above two cells may head numbers that their decimal commas have split.
    let header = header.filter(|header| header.cells.len() > 1 || width <= 2);
    if let Some(row) = body.iter().chain(header).find(|r| r.cells.len() != width) {
        bail!(
            "line {} has {} cell(s) but line {} has {width}: every row needs the same number, \
             with no value missing, and a point as the decimal mark if commas separate the cells",
            row.line,
            row.cells.len(),
            first.line
        );
    }
    Ok(())
}

/// Removes row names, which R and pandas put under an empty header, and columns of words.
fn drop_labels(header: Option<&Row>, body: &mut [Row]) {
    let row_names = header.is_some_and(|header| header.cells[0].text.is_empty());
    let is_label = |column: usize| {
        // In a single row, a word past the first cell is more likely a slip than a note.
        let words = (column == 0 || body.len() > 1)
            && body
                .iter()
                .all(|row| row.cells[column].content == Content::Word);
        words || (column == 0 && row_names)
    };
    let labels: Vec<bool> = (0..body[0].cells.len()).map(is_label).collect();
    if labels.contains(&false) {
        for row in body {
            let mut labels = labels.iter();
            row.cells.retain(|_| labels.next() == Some(&false));
        }
    }
}

fn numbers(body: &[Row]) -> Result<Vec<f64>> {
    let cells = || {
        body.iter()
            .flat_map(|row| row.cells.iter().map(|cell| (row.line, cell)))
    };
    let points = cells().any(|(_, cell)| matches!(cell.content, Content::Point(_)));
    let commas = cells().any(|(_, cell)| matches!(cell.content, Content::Comma(_)));
    cells()
        .map(|(line, cell)| {
            let fault = match cell.content {
                Content::Whole(x) | Content::Point(x) => return Ok(x),
                Content::Comma(x) | Content::CommaOrThousands(x) if commas && !points => {
                    return Ok(x);
                }
                Content::Comma(_) => "has a decimal comma, but other cells have points: use one",
                Content::CommaOrThousands(_) => {
                    "is ambiguous: use a decimal point, and no thousands separator"
                }
                Content::Missing => "is missing or infinite: every cell needs a finite number",
                Content::Garbled | Content::Word => {
                    "is not a plain number such as -1234.5: remove units, separators and notes"
                }
            };
            bail!("line {line}: {} {fault}", excerpt(&cell.text))
        })
        .collect()
}
