//! Published claims, and one rule for judging them all.

use std::fmt::{self, Display};
use std::ops::{Div, RangeInclusive};

use agnesi::math;

use super::results::{Results, Spread};

/// How far [`Claim::about`] lets our figure be from a published one, as a factor.
const ABOUT: f64 = 1.5;
/// How many standard errors a simulation may be from its closed form.
const STANDARD_ERRORS: f64 = 4.0;

/// The rule, for the reader.
pub(super) const RULE: &str = "A claim holds if our median over replicates is in the range beside it. That range is \
    a factor of 1.5 around a single published figure, unless the figure is a rate, a count or a closed form, \
    where it is narrower. A comparison holds in direction only if it misses the range, but at least four fifths of the \
    replicates favour the same side as the paper.";

/// Something that can be read off the results, once for each replicate.
#[derive(Clone, Debug)]
pub(super) enum Quantity {
    Cell {
        measure: &'static str,
        series: String,
        x: String,
    },
    Ratio(Box<[Self; 2]>),
    /// The largest gap between a measure's mean and its closed form, in standard errors.
    Misfit {
        measure: &'static str,
        exact: &'static str,
    },
}

pub(super) fn cell(measure: &'static str, series: impl Display, x: impl Display) -> Quantity {
    Quantity::Cell {
        measure,
        series: series.to_string(),
        x: x.to_string(),
    }
}

impl Div for Quantity {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Self::Ratio(Box::new([self, other]))
    }
}

impl Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell { measure, series, x } => write!(f, "{measure}: {series}; {x}"),
            Self::Ratio(parts) => write!(f, "({}) / ({})", parts[0], parts[1]),
            Self::Misfit { measure, exact } => write!(f, "{measure} against {exact}"),
        }
    }
}

impl Quantity {
    pub fn values(&self, results: &Results) -> Vec<f64> {
        match self {
            Self::Cell { measure, series, x } => results.values(measure, series, x),
            Self::Ratio(parts) => {
                let [above, below] = [&parts[0], &parts[1]].map(|part| part.values(results));
                // A closed form has one value, which serves every replicate.
                above
                    .iter()
                    .zip(below.iter().cycle())
                    .map(|(a, b)| a / b)
                    .collect()
            }
            Self::Misfit { measure, exact } => {
                let cells = results.distinct(measure, |row| (&row.series, &row.x));
                let gap = |(series, x): (&String, &String)| {
                    let exact = Spread::of(&results.values(exact, series, x)).median;
                    standard_errors_from(exact, &results.values(measure, series, x))
                };
                vec![Spread::of(&cells.into_iter().map(gap).collect::<Vec<_>>()).most]
            }
        }
    }
}

fn standard_errors_from(exact: f64, values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values
        .iter()
        .map(|value| (value - mean) * (value - mean))
        .sum();
    (mean - exact).abs() / math::sqrt(squares / (count * (count - 1.0)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Holds,
    DirectionOnly,
    Fails,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Holds, Self::DirectionOnly, Self::Fails];

    pub fn name(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::DirectionOnly => "direction only",
            Self::Fails => "does not hold",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub statement: String,
    pub quantity: Quantity,
    pub published: String,
    pub range: RangeInclusive<f64>,
    /// For a comparison, the value that would mean no difference.
    neutral: Option<f64>,
}

impl Claim {
    pub fn new(
        statement: impl Into<String>,
        quantity: Quantity,
        published: impl Display,
        range: RangeInclusive<f64>,
    ) -> Self {
        Self {
            statement: statement.into(),
            quantity,
            published: published.to_string(),
            range,
            neutral: None,
        }
    }

    pub fn about(statement: impl Into<String>, quantity: Quantity, published: f64) -> Self {
        Self::new(
            statement,
            quantity,
            published,
            published / ABOUT..=published * ABOUT,
        )
    }

    pub fn within(
        statement: impl Into<String>,
        quantity: Quantity,
        published: f64,
        margin: f64,
    ) -> Self {
        Self::new(
            statement,
            quantity,
            published,
            published - margin..=published + margin,
        )
    }

    /// A figure that follows from the paper's formulas.
    pub fn derived(
        statement: impl Into<String>,
        quantity: Quantity,
        exact: f64,
        margin: f64,
    ) -> Self {
        Self::within(statement, quantity, exact, margin).quoted_as(format!("{exact} (formula)"))
    }

    /// A ratio that the paper finds to be near 1.
    pub fn alike(statement: impl Into<String>, ratio: Quantity) -> Self {
        Self::about(statement, ratio, 1.0).quoted_as("alike")
    }

    /// A ratio that the paper finds to be well away from 1.
    pub fn times(statement: impl Into<String>, ratio: Quantity, published: f64) -> Self {
        Self::about(statement, ratio, published).unlike(1.0)
    }

    /// Simulation agrees with a closed form, in every cell where both were recorded.
    pub fn agrees(measure: &'static str, exact: &'static str) -> Self {
        let statement =
            format!("Simulated {measure} against its closed form: largest gap, in standard errors");
        Self::new(
            statement,
            Quantity::Misfit { measure, exact },
            "exact",
            0.0..=STANDARD_ERRORS,
        )
    }

    pub fn quoted_as(self, published: impl Display) -> Self {
        Self {
            published: published.to_string(),
            ..self
        }
    }

    /// Makes this a comparison, in which `neutral` means no difference. The range then stops there.
    pub fn unlike(self, neutral: f64) -> Self {
        let (low, high) = self.range.clone().into_inner();
        let range = if low * high > neutral * neutral {
            low.max(neutral)..=high
        } else {
            low..=high.min(neutral)
        };
        Self {
            range,
            neutral: Some(neutral),
            ..self
        }
    }

    pub fn judge(&self, values: &[f64]) -> Verdict {
        let agree = |neutral: f64| {
            let side = self
                .range
                .start()
                .midpoint(*self.range.end())
                .partial_cmp(&neutral);
            let agreeing = values
                .iter()
                .filter(|value| value.partial_cmp(&&neutral) == side);
            !values.is_empty() && 5 * agreeing.count() >= 4 * values.len()
        };
        if self.range.contains(&Spread::of(values).median) {
            Verdict::Holds
        } else if self.neutral.is_some_and(agree) {
            Verdict::DirectionOnly
        } else {
            Verdict::Fails
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{DirectionOnly, Fails, Holds};
    use super::*;
    use crate::experiments::results::Row;

    #[test]
    fn a_verdict_follows_the_median_and_then_the_direction() {
        let ratio = || cell("a", "b", "c");
        for (claim, values, verdict) in [
            (
                Claim::times("", ratio(), 10.0),
                &[1.0, 7.0, 99.0][..],
                Holds,
            ),
            (
                Claim::times("", ratio(), 10.0),
                &[0.9, 2.0, 3.0, 4.0, 5.0],
                DirectionOnly,
            ),
            (Claim::times("", ratio(), 10.0), &[0.9, 2.0, 3.0], Fails),
            (Claim::times("", ratio(), 1.2), &[0.95], Fails),
            (Claim::times("", ratio(), 0.8), &[1.05], Fails),
            (Claim::times("", ratio(), 0.4), &[0.9], DirectionOnly),
            (Claim::about("", ratio(), 10.0), &[2.0], Fails),
            (
                Claim::times("", ratio(), 10.0),
                &[10.0, 10.0, f64::NAN],
                Fails,
            ),
            (Claim::times("", ratio(), 10.0), &[], Fails),
        ] {
            assert_eq!(
                claim.judge(values),
                verdict,
                "{values:?} for {}",
                claim.published
            );
        }
    }

    #[test]
    fn a_misfit_is_the_worst_cell_in_standard_errors() {
        let rows = [
            ("rate", "1", 1.0),
            ("rate", "1", 3.0),
            ("exact", "1", 1.5),
            ("rate", "2", 1.0),
            ("rate", "2", 2.0),
            ("exact", "2", 4.0),
        ];
        let row = |(measure, x, value): (&str, &str, f64)| Row {
            measure: measure.into(),
            series: String::new(),
            x: x.into(),
            replicate: 1,
            value,
        };
        let misfit = Claim::agrees("rate", "exact")
            .quantity
            .values(&Results(rows.map(row).into()));
        assert_eq!(misfit, [5.0]);
    }
}
