//! The page that shows a run: one self-contained HTML file, without scripts.

mod abc;
mod columns;
mod mcmc;
mod page;
mod posterior;

use maud::html;

pub use abc::Progress;
use columns::Column;
pub use page::{page, table};

/// The most parameters, or summaries, that get figures of their own. It bounds the page's size.
const MOST_PLOTTED: usize = 100;

/// Everything that the page shows. Tables of numbers are flat, one row after another.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The model's name.
    pub title: &'a str,
    /// Whether the diagnostics passed.
    pub trusted: bool,
    /// The verdict in plain words.
    pub verdict: &'a str,
    /// Sentences that qualify the verdict.
    pub warnings: &'a [String],
    /// The headings of the parameter table.
    pub header: &'a [String],
    /// The parameter table, with each name in the first column.
    pub rows: &'a [Vec<String>],
    /// The parameters' names.
    pub names: &'a [String],
    /// Equally weighted posterior draws, chain after chain.
    pub draws: &'a [f64],
    /// Draws from the prior: none, or NaN in a column, where it cannot be sampled.
    pub prior_draws: &'a [f64],
    /// Settings and totals, as names and values.
    pub facts: &'a [(String, String)],
    /// The command that repeats the run.
    pub command: &'a str,
    /// What only one of the samplers has.
    pub details: Details<'a>,
}

/// The part of a [`Report`] that depends on the sampler.
#[derive(Clone, Copy, Debug)]
pub enum Details<'a> {
    /// A run of ABC-SMC.
    Abc {
        /// The record of each generation.
        generations: &'a [Progress],
        /// The observed summaries.
        observed: &'a [f64],
        /// The summaries of recently accepted simulations.
        simulated: &'a [f64],
    },
    /// A run of MCMC.
    Mcmc {
        /// How many chains of equal length the draws hold.
        chains: usize,
    },
}

impl Report<'_> {
    /// The whole page.
    pub fn html(&self) -> String {
        let columns: Vec<Column> = (0..self.names.len().min(MOST_PLOTTED))
            .map(|index| Column::new(self, index))
            .collect();
        let body = html! {
            section.verdict.good[self.trusted].bad[!self.trusted] {
                h2 { @if self.trusted { "The checks passed" } @else { "Do not trust this result" } }
                p { (self.verdict) }
                @if !self.warnings.is_empty() {
                    ul { @for warning in self.warnings { li { (warning) } } }
                }
            }
            section {
                h2 { "Parameters" }
                (table(self.header, self.rows))
                @if self.names.len() > MOST_PLOTTED {
                    p { "The figures show the first " (MOST_PLOTTED) " of " (self.names.len()) " parameters." }
                }
            }
            (posterior::marginals(&columns))
            (posterior::pairs(&columns))
            @match self.details {
                Details::Abc { generations, observed, simulated } => {
                    (abc::progress(generations))
                    (abc::summaries(observed, simulated))
                }
                Details::Mcmc { chains } => (mcmc::chains(&columns, chains)),
            }
            section {
                h2 { "Repeating this run" }
                pre { (self.command) }
                dl { @for (name, value) in self.facts { div { dt { (name) } dd { (value) } } } }
            }
        };
        page(self.title, body)
    }
}
