//! Numeric CSV files, as spreadsheets, R, pandas and NumPy save them.
//!
//! Whatever could be read in two ways is refused with its line, since a misread data set gives a
//! confident posterior for the wrong question.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{
    excerpt,
    number::Content,
    read_text,
    rows::{Cell, Row, comment_above, split},
};

const MAX_BYTES: u64 = 16 << 20;

/// A rectangle of finite numbers, with at least one row and one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: usize,
    values: Vec<f64>,
    /// The name of each column, if there is a header.
    header: Option<Vec<String>>,
    /// The name of each row, if a column holds them.
    row_names: Option<Vec<String>>,
    /// The words of the comment above the numbers.
    comment: Vec<String>,
}

impl Table {
    /// Reads a file of at most 16 MiB. See [`Table::parse`] for what it may hold.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&read_text(path, MAX_BYTES)?).with_context(|| path.display().to_string())
    }

    /// Parses cells separated by commas, semicolons, tabs, bars or spaces.
    ///
    /// Titles, a header, comments, empty rows, margins, row names and columns of words are kept
    /// apart from the numbers. Decimal commas are read where they cannot be mistaken.
    pub fn parse(text: &str) -> Result<Self> {
        // With one kind of line end, the reader's line numbers are those an editor shows.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut rows = split(&text)?;
        let first = rows.iter().position(Row::holds_data);
        let mut body = rows.split_off(first.context("there are no numbers in it")?);
        if let Some(row) = take_damaged_row(&mut rows, &body[0]) {
            body.insert(0, row);
        }
        let mut header = rows.pop();
        drop_empty_columns(header.as_mut(), &mut body);
        check_shape(header.as_ref(), &body)?;
        let is_headed = header.is_some();
        // All that is left of another width is a title.
        let mut header = header.filter(|header| header.cells.len() == body[0].cells.len());
        let row_names = row_names(header.as_ref(), &body);
        drop_labels(header.as_mut(), &mut body);
        let table = Self {
            columns: body[0].cells.len(),
            values: numbers(&body)?,
            header: header.map(|row| row.cells.into_iter().map(|cell| cell.text).collect()),
            row_names,
            comment: comment_above(&text, body[0].line),
        };
        ensure!(
            is_headed || !table.starts_with_column_numbers(),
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

    /// The table with columns such as `x2,x1,x3` put in the order of their numbers.
    ///
    /// Under any other header it is unchanged.
    pub fn sorted_by_number(mut self) -> Self {
        if let Some(order) = self.header.as_deref().and_then(numbered_order) {
            let sorted = self
                .rows()
                .flat_map(|row| order.iter().map(|&column| row[column]));
            self.values = sorted.collect();
            self.header = self
                .header
                .map(|names| order.iter().map(|&column| names[column].clone()).collect());
        }
        self
    }

    /// The name of each number in a table that is one row or one column.
    pub(super) fn names(&self) -> Option<&[String]> {
        match self.columns {
            1 => self.row_names.as_deref(),
            _ => self.header.as_deref(),
        }
    }

    /// The words of the comment above the numbers, which may be names or prose.
    pub(super) fn comment(&self) -> &[String] {
        &self.comment
    }

    /// pandas heads unnamed columns with their numbers, which stand out above fractional data.
    fn starts_with_column_numbers(&self) -> bool {
        let (first, rest) = self.values.split_at(self.columns);
        self.columns > 1
            && first.iter().zip(0..).all(|(&x, i)| x == f64::from(i))
            && rest.iter().any(|x| x.fract() != 0.0)
    }
}

/// For names that are one stem with the numbers from 0 or 1 up, where each number is in the list.
pub(super) fn numbered_order(names: &[String]) -> Option<Vec<usize>> {
    let stem = names
        .first()?
        .trim_end_matches(|c: char| c.is_ascii_digit());
    let number = |name: &String| name.strip_prefix(stem)?.parse::<usize>().ok();
    let numbers: Vec<usize> = names.iter().map(number).collect::<Option<_>>()?;
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&index| numbers[index]);
    let counts_from = |first| {
        order
            .iter()
            .zip(first..)
            .all(|(&index, count)| numbers[index] == count)
    };
    (counts_from(0) || counts_from(1)).then_some(order)
}

/// The row above the first numbers, if it is data such as `Monday,NA` and not a header.
fn take_damaged_row(above: &mut Vec<Row>, first: &Row) -> Option<Row> {
    let (row, earlier) = above.split_last()?;
    // `5%,50%,95%` is a header, unless there is one already.
    let is_headed = earlier
        .last()
        .is_some_and(|header| header.filled().count() == row.filled().count());
    let is_damaged = |cell: &Cell| match cell.content {
        Content::Missing => !cell.text.is_empty(),
        Content::Garbled => is_headed,
        _ => false,
    };
    let pairs = row.cells.iter().zip(&first.cells);
    let over_numbers: Vec<_> = pairs
        .filter_map(|(cell, below)| below.content.value().map(|_| cell))
        .collect();
    let is_data = row.cells.len() == first.cells.len()
        && !over_numbers.is_empty()
        && over_numbers.into_iter().all(is_damaged);
    above.pop_if(|_| is_data)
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

/// R and pandas put row names first, under an empty header.
fn has_index(header: Option<&Row>) -> bool {
    header.is_some_and(|header| header.cells[0].text.is_empty())
}

fn holds_words(header: Option<&Row>, body: &[Row], column: usize) -> bool {
    // In a single row, a word is more likely a slip, unless it is a label or a note with a heading.
    let is_note = header.is_some_and(|header| column + 1 == header.cells.len());
    (body.len() > 1 || column == 0 || is_note)
        && body
            .iter()
            .all(|row| row.cells[column].content == Content::Word)
}

/// The first column of words that tells the rows apart, or else the index.
fn row_names(header: Option<&Row>, body: &[Row]) -> Option<Vec<String>> {
    let first = &body[0].cells;
    let varies = |column: usize| {
        body.iter()
            .any(|row| row.cells[column].text != first[column].text)
    };
    let words =
        (0..first.len()).find(|&column| holds_words(header, body, column) && varies(column));
    let column = words.or(has_index(header).then_some(0))?;
    Some(
        body.iter()
            .map(|row| row.cells[column].text.clone())
            .collect(),
    )
}

/// Removes the index and columns of words.
fn drop_labels(header: Option<&mut Row>, body: &mut [Row]) {
    let heads = header.as_deref();
    let is_label = |column| holds_words(heads, body, column) || (column == 0 && has_index(heads));
    let labels: Vec<bool> = (0..body[0].cells.len()).map(is_label).collect();
    if labels.contains(&false) {
        for row in body.iter_mut().chain(header) {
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
                Content::PointOrThousands(x) if points => return Ok(x),
                Content::Comma(x) | Content::CommaOrThousands(x) if commas && !points => {
                    return Ok(x);
                }
                Content::Comma(_) => "has a decimal comma, but other cells have points: use one",
                Content::CommaOrThousands(_) => {
                    "is ambiguous: use a decimal point, and no thousands separator"
                }
                Content::PointOrThousands(_) => {
                    "is ambiguous between semicolons: remove a thousands separator, or add a 0 \
                     to a decimal fraction"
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
