//! The line of numbers that a program answers with.

use anyhow::{Context, Result, ensure};

use crate::input::excerpt;

/// Reads a reply into `numbers`, which it must fill exactly. A lone `nan` or `NA` fills them all.
pub fn parse_reply(line: &str, numbers: &mut [f64]) -> Result<()> {
    let words = line.split(|c: char| c == ',' || c.is_whitespace());
    let mut count = 0;
    for word in words.filter(|word| !word.is_empty()) {
        let number = parse_number(word).with_context(|| {
            format!(
                "the program printed {}, in which {} is not a number. Standard output is for \
                 replies of plain numbers, with no brackets or names; send banners and messages to \
                 standard error",
                excerpt(line),
                excerpt(word)
            )
        })?;
        if let Some(slot) = numbers.get_mut(count) {
            *slot = number;
        }
        count += 1;
    }
    if count == 1 && numbers.first().is_some_and(|first| first.is_nan()) {
        numbers.fill(f64::NAN);
        return Ok(());
    }
    ensure!(
        count == numbers.len(),
        "the program replied {}, which is {count} number(s), but the model expects {}: as many as \
         were observed from a simulator, and one from a likelihood",
        excerpt(line),
        numbers.len()
    );
    Ok(())
}

fn parse_number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| match word {
        "NA" => Some(f64::NAN),
        // Fortran writes a double's exponent with a D.
        _ => word.replace(['D', 'd'], "e").parse().ok(),
    })
}
