//! Numbers as they are spelled in the cells of a table.

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    /// A number without a decimal mark.
    Whole(f64),
    /// A number with a decimal point.
    Point(f64),
    /// A number such as `1.234` where a point may group thousands, valued as if it did not.
    PointOrThousands(f64),
    /// A number whose comma can only be a decimal mark, such as `1,5`.
    Comma(f64),
    /// A number such as `1,234`, valued as if the comma were a decimal mark.
    CommaOrThousands(f64),
    /// Nothing, or a mark for a missing or infinite value.
    Missing,
    /// Text around a number, such as `1.5 kg`, `about 1.5` or a date.
    Garbled,
    /// Any other text.
    Word,
}

impl Content {
    /// Spreadsheets separate cells by semicolons in the countries where a point groups thousands.
    pub(super) fn of(cell: &str, separator: u8) -> Self {
        // Typeset tables carry a minus sign in place of the hyphen.
        let plain = cell.replace('\u{2212}', "-").replace(',', ".");
        match plain.parse::<f64>() {
            Ok(value) if !value.is_finite() => Self::Missing,
            Ok(value) if could_group_thousands(cell, ',') => Self::CommaOrThousands(value),
            Ok(value) if separator == b';' && could_group_thousands(cell, '.') => {
                Self::PointOrThousands(value)
            }
            Ok(value) if cell.contains(',') => Self::Comma(value),
            Ok(value) if cell.contains('.') => Self::Point(value),
            Ok(value) => Self::Whole(value),
            Err(_) if marks_missing(cell) => Self::Missing,
            Err(_) if starts_as_a_number(cell) || quotes_a_fraction(&plain) => Self::Garbled,
            Err(_) => Self::Word,
        }
    }

    pub(super) fn value(self) -> Option<f64> {
        match self {
            Self::Whole(x)
            | Self::Point(x)
            | Self::PointOrThousands(x)
            | Self::Comma(x)
            | Self::CommaOrThousands(x) => Some(x),
            Self::Missing | Self::Garbled | Self::Word => None,
        }
    }
}

fn could_group_thousands(cell: &str, mark: char) -> bool {
    let digits = cell.trim_start_matches(['-', '+', '\u{2212}']);
    digits.split_once(mark).is_some_and(|(head, tail)| {
        (1..=3).contains(&head.len())
            && !head.starts_with('0')
            && tail.len() == 3
            && tail.bytes().all(|byte| byte.is_ascii_digit())
    })
}

fn marks_missing(cell: &str) -> bool {
    const MARKS: [&str; 10] = [
        "", "-", "?", "NA", "N/A", "null", "None", "#N/A", "#DIV/0!", "#VALUE!",
    ];
    MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

fn starts_as_a_number(cell: &str) -> bool {
    cell.chars()
        .find(|c| c.is_alphanumeric())
        .is_some_and(char::is_numeric)
}

fn quotes_a_fraction(cell: &str) -> bool {
    cell.split_whitespace()
        .any(|word| word.trim_end_matches('.').contains('.') && word.parse::<f64>().is_ok())
}
