//! Axes: where a value goes, and which values are named.

/// One axis of a figure. Unless it is given a range, it spans the figure's marks.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    kind: Kind,
    range: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
enum Kind {
    Linear,
    Whole,
    Log,
    Bare,
    Categories(Vec<String>),
}

/// An axis fitted to its marks.
pub(super) struct Ruler<'a> {
    axis: &'a Axis,
    low: f64,
    high: f64,
}

impl Axis {
    fn new(label: impl Into<String>, kind: Kind) -> Self {
        Self {
            label: label.into(),
            kind,
            range: None,
        }
    }

    /// An evenly spaced axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Linear)
    }

    /// An evenly spaced axis that names only whole numbers.
    pub fn whole(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Whole)
    }

    /// A logarithmic axis. Values that are not positive are not drawn.
    pub fn log(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Log)
    }

    /// A linear axis without numbers, for quantities whose units tell the reader nothing.
    pub fn bare(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Bare)
    }

    /// An axis with the given names at 0, 1, 2 and so on.
    pub fn categories(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let end = names.len() as f64 - 0.5;
        Self::new("", Kind::Categories(names)).range(-0.5, end)
    }

    /// Fixes the ends. Lines are held at the edge beyond them, and dots are left out.
    #[must_use]
    pub fn range(self, low: f64, high: f64) -> Self {
        Self {
            range: Some((low, high)),
            ..self
        }
    }

    /// Maps a value to the space in which this axis is evenly spaced.
    pub fn straighten(&self, value: f64) -> f64 {
        match self.kind {
            Kind::Log => value.log10(),
            _ => value,
        }
    }

    /// The inverse of [`straighten`](Self::straighten).
    pub fn restore(&self, value: f64) -> f64 {
        match self.kind {
            Kind::Log => 10f64.powf(value),
            _ => value,
        }
    }

    pub(super) fn fit(&self, values: impl Iterator<Item = f64>) -> Ruler<'_> {
        let values: Vec<f64> = self
            .range
            .map_or_else(|| values.collect(), |r| vec![r.0, r.1]);
        let straight = values
            .iter()
            .map(|&v| self.straighten(v))
            .filter(|v| v.is_finite());
        let low = straight.clone().reduce(f64::min).unwrap_or(0.0);
        let high = straight.reduce(f64::max).unwrap_or(1.0);
        let margin = match low < high {
            true => 0.03 * (high - low),
            false if low == 0.0 => 1.0,
            false => 0.1 * low.abs(),
        };
        // Densities and counts stand on the axis.
        let grounded = low == 0.0 && low < high && !matches!(self.kind, Kind::Log);
        Ruler {
            axis: self,
            low: if grounded { low } else { low - margin },
            high: high + margin,
        }
    }
}

impl Ruler<'_> {
    /// The position of a value: 0 and 1 at the ends, and not finite if it has none.
    pub(super) fn fraction(&self, value: f64) -> f64 {
        (self.axis.straighten(value) - self.low) / (self.high - self.low)
    }

    /// About `wanted` round values, as positions and labels.
    pub(super) fn ticks(&self, wanted: usize) -> Vec<(f64, String)> {
        let ticks = match &self.axis.kind {
            Kind::Bare => Vec::new(),
            Kind::Categories(names) => (0..).map(f64::from).zip(names.iter().cloned()).collect(),
            Kind::Whole => {
                let ticks = even_ticks(self.low, self.high, wanted).into_iter();
                ticks.filter(|(value, _)| value.fract() == 0.0).collect()
            }
            Kind::Log if self.high - self.low >= 1.0 => log_ticks(self.low, self.high, wanted),
            _ => even_ticks(
                self.axis.restore(self.low),
                self.axis.restore(self.high),
                wanted,
            ),
        };
        let placed = ticks
            .into_iter()
            .map(|(value, label)| (self.fraction(value), label));
        placed.filter(|(at, _)| (0.0..=1.0).contains(at)).collect()
    }
}

/// Multiples of 1, 2 or 5 times a power of ten, no more than `wanted + 1` of them.
fn even_ticks(low: f64, high: f64, wanted: usize) -> Vec<(f64, String)> {
    let least = (high - low) / wanted as f64;
    if !least.is_normal() {
        return Vec::new();
    }
    let place = exponent(least);
    let steps = [1.0, 2.0, 5.0].map(|m| m * 10f64.powi(place));
    let step = steps
        .into_iter()
        .find(|&s| s >= least)
        .unwrap_or(2.0 * steps[2]);
    let values = (0..=wanted).map(|i| ((low / step).ceil() + i as f64) * step);
    values.map(|v| (v, to_place(v, place))).collect()
}

/// Powers of ten between two exponents, thinned or subdivided to suit `wanted`.
fn log_ticks(low: f64, high: f64, wanted: usize) -> Vec<(f64, String)> {
    let per_decade = wanted as f64 / (high - low);
    let multiples: &[f64] = match per_decade {
        3.0.. => &[1.0, 2.0, 5.0],
        1.5.. => &[1.0, 3.0],
        _ => &[1.0],
    };
    let stride = per_decade.recip().ceil() as i32;
    let powers = (low.floor() as i32..=high.ceil() as i32).filter(|p| p % stride == 0);
    let values = powers.flat_map(|p| multiples.iter().map(move |m| (m * 10f64.powi(p), p)));
    values.map(|(v, p)| (v, to_place(v, p))).collect()
}

/// The power of ten of the leading digit.
fn exponent(value: f64) -> i32 {
    value.abs().log10().floor() as i32
}

/// Writes `value` down to the digit worth `10^place`, without trailing zeros.
fn to_place(value: f64, place: i32) -> String {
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
    use super::Axis;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn every_label_reads_back_as_its_position(
            start in -30.0..30.0f64, width in -6.0..1.3f64, log: bool,
        ) {
            let axis = if log { Axis::log("") } else { Axis::linear("") };
            let ends = [start, start + 10f64.powf(width)].map(|power| 10f64.powf(power));
            let ruler = axis.fit(ends.into_iter());
            let ticks = ruler.ticks(6);
            prop_assert!((2..=9).contains(&ticks.len()), "{ticks:?}");
            for (at, label) in ticks {
                prop_assert!((ruler.fraction(label.parse().unwrap()) - at).abs() < 1e-6);
            }
        }
    }
}
