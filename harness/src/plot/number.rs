//! Numbers written for people.

/// Writes `value` to three significant digits, or all of its whole part below a million.
pub fn number(value: f64) -> String {
    if value == 0.0 || !value.is_finite() {
        return format!("{}", value + 0.0);
    }
    to_place(value, exponent(value) - 2)
}

/// The power of ten of the leading digit.
pub(super) fn exponent(value: f64) -> i32 {
    value.abs().log10().floor() as i32
}

/// Writes `value` down to the digit worth `10^place`, without trailing zeros.
pub(super) fn to_place(value: f64, place: i32) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let (digits, power) = if (1e-4..1e6).contains(&value.abs()) {
        (
            format!("{value:.*}", (-place).max(0) as usize),
            String::new(),
        )
    } else {
        let mut digits = format!("{value:.*e}", (exponent(value) - place).max(0) as usize);
        let power = digits.split_off(digits.find('e').unwrap_or(digits.len()));
        (digits, power)
    };
    match digits.contains('.') {
        true => {
            digits
                .trim_end_matches('0')
                .trim_end_matches('.')
                .to_owned()
                + &power
        }
        false => digits + &power,
    }
}

#[cfg(test)]
mod tests {
    use super::number;

    #[test]
    fn numbers_keep_three_digits_at_any_magnitude() {
        let values = [
            -0.0,
            0.5,
            -1.2345,
            100.0,
            12345.6,
            1e9,
            -2.567e-7,
            f64::INFINITY,
        ];
        let written = [
            "0", "0.5", "-1.23", "100", "12346", "1e9", "-2.57e-7", "inf",
        ];
        assert_eq!(values.map(number), written);
    }
}
