//! How an ABC run went, and how near its simulations came to the data.

use maud::{Markup, html};

use super::MOST_PLOTTED;
use super::columns::{column, spread};
use crate::plot::{Axis, Figure, Sample, Size, number};

const MOST_GENERATIONS: usize = 1000;

/// The record of one generation.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Simulations so far, this generation's included.
    pub simulations: u64,
    /// The largest distance accepted.
    pub tolerance: f64,
    /// The share of this generation's simulations that were accepted.
    pub acceptance: f64,
    /// The population's effective sample size.
    pub ess: f64,
}

pub(super) fn progress(generations: &[Progress]) -> Markup {
    let figure = |title: &str, y: Axis, value: fn(&Progress) -> f64| {
        let last = generations.len().checked_sub(1);
        let shown = spread(last.unwrap_or(0), MOST_GENERATIONS).chain(last);
        let points = shown.map(|index| (index as f64, value(&generations[index])));
        let note = generations
            .last()
            .map(|last| format!("ends at {}", number(value(last))));
        Figure::new(title, Axis::linear("generation"), y)
            .size(Size::Small)
            .note(note.unwrap_or_default())
            .line("", points.clone())
            .dots("", points.filter(|_| generations.len() <= 30))
    };
    // Discrete summaries can reach a tolerance of zero, which a log axis cannot show.
    let exact = generations
        .iter()
        .any(|generation| generation.tolerance == 0.0);
    let tolerance = if exact {
        Axis::linear("")
    } else {
        Axis::log("")
    };
    html! {
        section #generations {
            h2 { "Generations" }
            p {
                "The tolerance should fall while the effective sample size holds up. Acceptance "
                "falls as the tolerance nears the simulator's own noise."
            }
            div.figures.small {
                (figure("Tolerance", tolerance, |g| g.tolerance))
                (figure("Acceptance rate", Axis::log(""), |g| g.acceptance))
                (figure("Effective sample size", Axis::linear(""), |g| g.ess).horizontal("", 0.0))
                (figure("Simulations so far", Axis::linear(""), |g| g.simulations as f64))
            }
        }
    }
}

pub(super) fn summaries(observed: &[f64], simulated: &[f64]) -> Markup {
    html! {
        @if !observed.is_empty() && !simulated.is_empty() {
            section #summaries {
                h2 { "Simulated and observed summaries" }
                p {
                    (simulated.len() / observed.len()) " accepted simulations in blue, and the "
                    "observed value dashed. They were chosen for being near the data, so agreement "
                    "is expected; a value far to one side is one that the model cannot match."
                    @if observed.len() > MOST_PLOTTED {
                        " These are the first " (MOST_PLOTTED) " of " (observed.len()) " summaries."
                    }
                }
                div.figures.small {
                    @for (index, &value) in observed.iter().enumerate().take(MOST_PLOTTED) {
                        (summary(index, value, column(simulated, observed.len(), index).collect()))
                    }
                }
            }
        }
    }
}

fn summary(index: usize, observed: f64, simulated: Sample) -> Figure {
    let share = |count: usize| 100.0 * count as f64 / simulated.values().len() as f64;
    let below = share(simulated.count_below(observed));
    let above = 100.0 - share(simulated.count_up_to(observed));
    Figure::new(
        format!("Summary {}", index + 1),
        Axis::linear(""),
        Axis::bare(""),
    )
    .size(Size::Small)
    .note(format!(
        "{}: {below:.0}% below, {above:.0}% above",
        number(observed)
    ))
    .histogram("simulated", simulated.values())
    .vertical("observed", observed)
    .without_legend()
}
