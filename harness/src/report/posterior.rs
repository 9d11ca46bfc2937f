//! The posterior: each parameter against its prior, and parameters in pairs.

use maud::{Markup, html};

use super::columns::{Column, thinned};
use crate::output::text;
use crate::plot::{Axis, Figure, Size, Sorted};

/// Up to this many marginals are drawn at full size.
const MOST_LARGE: usize = 3;
const MOST_PAIRED: usize = 6;
const DOTS_PER_PAIR: usize = 1000;

pub(super) fn marginals(columns: &[Column]) -> Markup {
    let size = if columns.len() > MOST_LARGE {
        Size::Small
    } else {
        Size::Normal
    };
    html! {
        section #marginals {
            h2 { "Marginals" }
            p {
                "The posterior in blue"
                @if columns.iter().any(|column| !column.prior.values().is_empty()) {
                    ", and the prior dashed, on the same scale. A prior that lies along the axis is "
                    "much wider than the posterior. Widths compare central 90% intervals"
                }
                "."
            }
            div.figures.small[size == Size::Small] {
                @for column in columns { (marginal(column).size(size)) }
            }
        }
    }
}

fn marginal(column: &Column) -> Figure {
    let figure = Figure::new(column.name, column.scale(""), Axis::bare(""));
    if column.draws.is_empty() {
        return figure.note("no draws");
    }
    if !column.varies() {
        let value = column.posterior.quantile(0.5);
        return figure
            .vertical("", value)
            .note(format!("every draw is {}", text::to_spread(value, 0.0)));
    }
    let width = |sample: &Sorted| {
        let [low, high] = [0.05, 0.95].map(|q| column.scale("").straighten(sample.quantile(q)));
        high - low
    };
    let share = width(&column.posterior) / width(&column.prior);
    let notes = [
        share
            .is_finite()
            .then(|| format!("{} of the prior's width", text::percent(share))),
        (column.hidden > 0).then(|| far_draws(column)),
    ];
    figure
        .histogram("posterior", column.posterior.values())
        .dashed("prior", prior_density(column))
        .note(notes.into_iter().flatten().collect::<Vec<_>>().join("; "))
        .without_legend()
}

fn far_draws(column: &Column) -> String {
    let [least, most] = [0.0, 1.0].map(|q| column.posterior.quantile(q));
    let below = column.window.0 - least > most - column.window.1;
    format!(
        "{} not shown, out to {}",
        column.hidden,
        text::figure(if below { least } else { most })
    )
}

/// The prior's density over the window, from the spacing of its quantiles.
///
/// A histogram would be empty wherever the posterior is much narrower than the prior.
fn prior_density(column: &Column) -> Vec<(f64, f64)> {
    const STEPS: u32 = 30;
    const NEIGHBOURS: f64 = 0.05;
    let (axis, prior) = (column.scale(""), &column.prior);
    let (low, high) = (
        axis.straighten(column.window.0),
        axis.straighten(column.window.1),
    );
    let count = prior.values().len() as f64;
    // Each whole number stands for the unit interval around it.
    let half_cell = if prior.is_whole() { 0.5 } else { 0.0 };
    let density = |value: f64| {
        let level = prior.count_below(value) as f64 / count;
        let reach = NEIGHBOURS.min(level.min(1.0 - level).max(NEIGHBOURS / 5.0));
        let [from, to] = [level - reach, level + reach].map(|q| prior.quantile(q.clamp(0.0, 1.0)));
        let span = axis.straighten(to + half_cell) - axis.straighten(from - half_cell);
        let mass = (prior.count_up_to(to) - prior.count_below(from)) as f64 / count;
        let near = (value - from).max(to - value) <= 1.5 * (to - from) + half_cell;
        if near || count == 0.0 {
            mass / span
        } else {
            0.0
        }
    };
    (0..=STEPS)
        .map(|step| axis.restore(low + (high - low) * f64::from(step) / f64::from(STEPS)))
        .map(|value| (value, density(value)))
        .collect()
}

pub(super) fn pairs(columns: &[Column]) -> Markup {
    let varying: Vec<&Column> = columns.iter().filter(|column| column.varies()).collect();
    let shown = most_dependent(&varying);
    html! {
        @if shown.len() > 1 {
            section #pairs {
                h2 { "Pairs" }
                p {
                    "Up to " (DOTS_PER_PAIR) " draws, evenly spaced through the run."
                    @if shown.len() < varying.len() {
                        " These are the " (shown.len()) " parameters with the strongest rank correlations."
                    }
                }
                div.pairs style={ "--columns:" (shown.len() - 1) } {
                    @for (row, y) in shown.iter().enumerate().skip(1) {
                        div { @for x in &shown[..row] { (scatter(x, y)) } }
                    }
                }
            }
        }
    }
}

fn scatter(x: &Column, y: &Column) -> Figure {
    let points = thinned(y.draws.len(), DOTS_PER_PAIR).map(|i| (x.draws[i], y.draws[i]));
    Figure::new("", x.axis(x.name), y.axis(y.name))
        .size(Size::Cell)
        .dots("", points)
}

/// The parameters that belong to the most correlated pairs, in their own order.
fn most_dependent<'a>(columns: &[&'a Column<'a>]) -> Vec<&'a Column<'a>> {
    let ranks: Vec<Vec<f64>> = columns
        .iter()
        .map(|column| {
            let shown = thinned(column.draws.len(), DOTS_PER_PAIR);
            shown.map(|i| column.rank(column.draws[i]) - 0.5).collect()
        })
        .collect();
    let covariance = |i: usize, j: usize| {
        ranks[i]
            .iter()
            .zip(&ranks[j])
            .map(|(a, b)| a * b)
            .sum::<f64>()
    };
    let mut pairs: Vec<(f64, [usize; 2])> = (0..columns.len())
        .flat_map(|j| (0..j).map(move |i| [i, j]))
        .map(|[i, j]| (covariance(i, j).abs(), [i, j]))
        .collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut chosen = std::collections::BTreeSet::new();
    for index in pairs.into_iter().flat_map(|(_, pair)| pair) {
        if chosen.len() < MOST_PAIRED {
            chosen.insert(index);
        }
    }
    chosen.into_iter().map(|index| columns[index]).collect()
}
