//! Numbers, tables and paragraphs as people read them.

use console::{Alignment, measure_text_width, pad_str};

/// A count with its thousands apart: `1,234,567`.
pub fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// A number to three significant digits.
pub fn figure(value: f64) -> String {
    to_spread(value, value.abs())
}

/// A share as a percentage, to two significant digits.
pub fn percent(share: f64) -> String {
    format!("{}%", to_spread(100.0 * share, 1000.0 * share))
}

/// A number with the digits that show `spread` to three significant ones.
pub fn to_spread(value: f64, spread: f64) -> String {
    let magnitude = |value: f64| value.abs().log10().floor() as i32;
    let plain = |value: f64| (1e-4..1e9).contains(&value.abs());
    if value == 0.0 || !value.is_finite() {
        return value.to_string();
    }
    if !spread.is_normal() {
        return if plain(value) {
            value.to_string()
        } else {
            format!("{value:e}")
        };
    }
    let last_digit = magnitude(spread) - 2;
    if plain(value.abs().max(spread)) {
        format!("{value:.*}", (-last_digit).clamp(0, 17) as usize)
    } else {
        format!(
            "{value:.*e}",
            (magnitude(value) - last_digit).clamp(0, 9) as usize
        )
    }
}

/// Lines up a table: the first column to the left and the others to the right.
pub fn table(header: &[&str], rows: &[Vec<String>]) -> String {
    let header: Vec<String> = header.iter().map(|&title| title.to_owned()).collect();
    let lines = || std::iter::once(&header).chain(rows);
    let mut widths = vec![0; header.len()];
    for (column, cell) in lines().flat_map(|line| line.iter().enumerate()) {
        widths[column] = widths[column].max(measure_text_width(cell));
    }
    let mut text = String::new();
    for line in lines() {
        for (column, (cell, &width)) in line.iter().zip(&widths).enumerate() {
            text += &match column {
                0 => pad_str(cell, width, Alignment::Left, None),
                _ => pad_str(cell, width + 2, Alignment::Right, None),
            };
        }
        text.push('\n');
    }
    text
}

/// A paragraph after `bullet`. It is broken into lines only for a terminal, so that a program can
/// search the output for a phrase.
pub fn wrap(bullet: &str, paragraph: &str) -> String {
    let Some((_, columns)) = console::Term::stdout().size_checked() else {
        return format!("{bullet}{paragraph}");
    };
    let indent = " ".repeat(bullet.len());
    let options = textwrap::Options::new(usize::from(columns).min(100));
    let options = options
        .initial_indent(bullet)
        .subsequent_indent(&indent)
        .break_words(false);
    textwrap::fill(
        paragraph,
        options.word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
}
