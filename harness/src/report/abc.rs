//! How an ABC run went, and how near its simulations came to the data.

use maud::{Markup, html};

use super::MOST_PLOTTED;
use super::columns::thinned;
use crate::output::{Draws, GenerationRecord, text};
use crate::plot::{Axis, Figure, Size, Sorted};

const MOST_GENERATIONS: usize = 1000;

pub(super) fn progress(generations: &[GenerationRecord]) -> Markup {
    let figure = |title: &str, y: Axis, value: fn(&GenerationRecord) -> f64| {
        let last = generations.len().checked_sub(1);
        let shown = thinned(last.unwrap_or(0), MOST_GENERATIONS).chain(last);
        let points = shown.map(|index| (index as f64, value(&generations[index])));
        let note = generations
            .last()
            .map(|last| format!("ends at {}", brief(value(last))));
        Figure::new(title, Axis::whole("generation"), y)
            .size(Size::Small)
            .note(note.unwrap_or_default())
            .line("", points.clone())
            .dots("", points.filter(|_| generations.len() <= 30))
    };
    // Discrete summaries can reach a tolerance of zero, which a log axis cannot show.
    let exact = generations
        .iter()
        .any(|generation| generation.tolerance == 0.0);
    let most_ess = generations.iter().map(|g| g.ess).fold(1.0, f64::max);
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
                (figure("Effective sample size", Axis::linear("").range(0.0, most_ess), |g| g.ess))
                (figure("Simulations so far", Axis::linear(""), |g| g.simulations as f64))
            }
        }
    }
}

pub(super) fn summaries(observed: &[f64], simulated: &Draws) -> Markup {
    html! {
        section #summaries {
            h2 { "Simulated and observed summaries" }
            p {
                (simulated.len()) " accepted simulations in blue, and the observed value dashed. "
                "They were chosen for being near the data, so agreement is expected; a value far "
                "to one side is one that the model cannot match."
                @if observed.len() > MOST_PLOTTED {
                    " These are the first " (MOST_PLOTTED) " of " (observed.len()) " summaries."
                }
            }
            div.figures.small {
                @for (index, (name, &value)) in simulated.names().iter().zip(observed).enumerate().take(MOST_PLOTTED) {
                    (summary(name, value, simulated.column(index).into_iter().collect()))
                }
            }
        }
    }
}

/// Three significant digits, or a whole number as it is.
fn brief(value: f64) -> String {
    if value.fract() == 0.0 {
        text::to_spread(value, 0.0)
    } else {
        text::figure(value)
    }
}

fn summary(name: &str, observed: f64, simulated: Sorted) -> Figure {
    let share = |count: usize| 100.0 * count as f64 / simulated.values().len() as f64;
    let below = share(simulated.count_below(observed));
    let above = 100.0 - share(simulated.count_up_to(observed));
    Figure::new(name, Axis::linear(""), Axis::bare(""))
        .size(Size::Small)
        .note(format!(
            "{below:.0}% below and {above:.0}% above {}",
            brief(observed)
        ))
        .histogram("simulated", simulated.values())
        .vertical("observed", observed)
        .without_legend()
}
