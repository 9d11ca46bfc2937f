//! Parsers for the values of options.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::output::text;

/// The largest count. Up to here `1e15` and `2.5e14` are read exactly.
pub const MAX_COUNT: u64 = 1_000_000_000_000_000;

/// A whole number from 0 up, written as `1000000`, `1_000_000` or `1e6`.
pub fn whole(text: &str) -> Result<u64, String> {
    let digits = text.replace('_', "");
    digits.parse().or_else(|_| match digits.parse::<f64>() {
        Ok(value) if value > MAX_COUNT as f64 => {
            Err(format!("the limit is {}", text::count(MAX_COUNT)))
        }
        Ok(value) if value >= 0.0 && value.fract() == 0.0 => Ok(value as u64),
        _ => Err("expected a whole number that is not negative, such as 5000, 5_000 or 5e3".into()),
    })
}

/// A count from 1 to `limit`, for `value_parser = parse::count::<usize>(limit)`.
pub fn count<N: TryFrom<u64>>(limit: u64) -> impl Fn(&str) -> Result<N, String> + Clone {
    move |text| {
        let too_many = || format!("the limit is {}", text::count(limit));
        match whole(text) {
            Ok(0) => Err("it must be at least 1".into()),
            Ok(count) if count <= limit => N::try_from(count).map_err(|_| too_many()),
            Err(message) if !text.parse().is_ok_and(|value: f64| value > limit as f64) => {
                Err(message)
            }
            _ => Err(too_many()),
        }
    }
}

/// A finite number that is 0 or more.
pub fn non_negative(text: &str) -> Result<f64, String> {
    let value = text
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && *value >= 0.0);
    value
        .map(f64::abs)
        .ok_or_else(|| "expected a finite number that is not negative".into())
}

/// A time in seconds.
pub fn seconds(text: &str) -> Result<Duration, String> {
    Duration::try_from_secs_f64(non_negative(text)?).map_err(|error| error.to_string())
}

/// A share from 0 to 1.
pub fn share(text: &str) -> Result<f64, String> {
    let value = non_negative(text).ok().filter(|&value| value <= 1.0);
    value.ok_or_else(|| "expected a number from 0 to 1, such as 1e-4".into())
}

/// One of a few names, as the core's value for it.
pub(super) fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(move |given| {
        let choice = choices.into_iter().find(|(name, _)| *name == given);
        choice.expect("clap passes on only the listed names").1
    })
}
