//! The page that shows a run: one self-contained HTML file, without scripts.

mod abc;
mod columns;
mod mcmc;
mod page;
mod posterior;

use maud::html;

use crate::output::{Outcome, Sampler};
use columns::Column;
pub use page::{page, table};

/// The most parameters, or summaries, that get figures of their own. It bounds the page's size.
const MOST_PLOTTED: usize = 100;

/// The prior draws and simulated summaries that the figures need.
pub(crate) const PLOTTED_DRAWS: usize = 4000;

/// The text of `report.html`.
pub fn of_run(outcome: &Outcome) -> String {
    let Outcome { draws, verdict, .. } = outcome;
    let dim = draws.names().len();
    let columns: Vec<Column> = (0..dim.min(MOST_PLOTTED))
        .map(|i| Column::new(outcome, i))
        .collect();
    let (header, rows) = outcome.parameter_cells();
    let mut settings = vec![
        ("version", env!("CARGO_PKG_VERSION").to_owned()),
        ("method", outcome.method.clone()),
        ("seed", outcome.seed.to_string()),
    ];
    settings.retain(|(name, _)| outcome.settings.iter().all(|(listed, _)| listed != name));
    settings.extend(
        outcome
            .settings
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone())),
    );
    let body = html! {
        section.verdict.good[verdict.passed()].bad[!verdict.passed()] {
            h2 { (verdict.headline()) }
            ul {
                @for warning in &verdict.warnings { li { strong { (warning) } } }
                @for note in &verdict.notes { li { (note) } }
            }
            p { (outcome.effort()) }
        }
        section {
            h2 { "Parameters" }
            (table(&header, &rows))
            @if dim > MOST_PLOTTED {
                p { "The figures show the first " (MOST_PLOTTED) " of " (dim) " parameters." }
            }
        }
        (posterior::marginals(&columns))
        (posterior::pairs(&columns))
        @match &outcome.sampler {
            Sampler::Abc(record) => {
                (abc::progress(&record.history))
                @if let Some(simulated) = record.simulated.as_ref().filter(|rows| !rows.is_empty()) {
                    (abc::summaries(&record.observed, simulated))
                }
            }
            Sampler::Mcmc(_) => (mcmc::chains(&columns, draws.chains())),
        }
        section {
            h2 { "Repeating this run" }
            @if let Some(command) = &outcome.command { pre { (command) } }
            dl { @for (name, value) in settings { div { dt { (name) } dd { (value) } } } }
        }
    };
    page(&outcome.model, body)
}
