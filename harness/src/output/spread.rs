//! How far independent replicates of a run agree.

use std::fmt;

use super::text::{table, to_spread, wrap};
use super::{Outcome, Parameter, Verdict};

/// The results of replicates, without their draws.
#[derive(Clone, Debug, Default)]
pub struct Spread(Vec<Replicate>);

#[derive(Clone, Debug)]
struct Replicate {
    seed: u64,
    effort: String,
    parameters: Vec<Parameter>,
    verdict: Verdict,
}

impl Spread {
    /// The spread of one run. Collect several to compare them.
    pub fn of(outcome: Outcome) -> Self {
        let effort = outcome.effort();
        let Outcome {
            seed,
            parameters,
            verdict,
            ..
        } = outcome;
        Self(vec![Replicate {
            seed,
            effort,
            parameters,
            verdict,
        }])
    }

    /// Whether every replicate passed its diagnostics, and they agree.
    pub fn passed(&self) -> bool {
        self.verdict().passed()
    }

    /// For each parameter, how its posterior mean and its posterior sd vary over the replicates.
    fn parameters(&self) -> Vec<[Parameter; 2]> {
        let names = self
            .0
            .first()
            .map_or(&[][..], |first| &first.parameters)
            .iter();
        let vary = |index: usize, name: &str, pick: fn(&Parameter) -> f64| {
            Parameter::of(
                name,
                self.0
                    .iter()
                    .map(|run| pick(&run.parameters[index]))
                    .collect(),
            )
        };
        let both = |(index, Parameter { name, .. }): (usize, &Parameter)| {
            [
                vary(index, name, |it| it.mean),
                vary(index, name, |it| it.sd),
            ]
        };
        names.enumerate().map(both).collect()
    }

    fn verdict(&self) -> Verdict {
        let mut verdict = Verdict::default();
        for (number, run) in (1..).zip(&self.0) {
            let warnings = run.verdict.warnings.iter();
            verdict
                .warnings
                .extend(warnings.map(|warning| format!("Replicate {number}: {warning}")));
            verdict.notes.push(format!(
                "Replicate {number}, seed {}: {}",
                run.seed, run.effort
            ));
        }
        for note in self.0.iter().flat_map(|run| &run.verdict.notes) {
            let everywhere = self.0.iter().all(|run| run.verdict.notes.contains(note));
            let note = if everywhere {
                note.clone()
            } else {
                format!("In some replicates: {note}")
            };
            if !verdict.notes.contains(&note) {
                verdict.notes.push(note);
            }
        }
        if let Some([mean, _]) = self
            .parameters()
            .iter()
            .find(|[mean, sd]| mean.sd > sd.mean)
        {
            verdict.warnings.push(format!(
                "The replicates disagree about {} by more than its posterior sd, so each of them is \
                 over-confident. Run for longer, with more particles or draws.",
                mean.name
            ));
        }
        verdict
    }
}

impl FromIterator<Spread> for Spread {
    fn from_iter<I: IntoIterator<Item = Self>>(spreads: I) -> Self {
        Self(spreads.into_iter().flat_map(|spread| spread.0).collect())
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |[mean, sd]: [Parameter; 2]| {
            let figures =
                [mean.mean, mean.sd, sd.mean, sd.sd].map(|value| to_spread(value, sd.mean));
            std::iter::once(mean.name).chain(figures).collect()
        };
        let rows: Vec<_> = self.parameters().into_iter().map(row).collect();
        let header = ["parameter", "mean", "spread of mean", "sd", "spread of sd"];
        let legend = format!(
            "Each figure is the average of {} replicates, and each spread is the sd between them.",
            self.0.len()
        );
        write!(
            f,
            "{}\n{}\n\n{}",
            table(&header, &rows),
            wrap("", &legend),
            self.verdict()
        )
    }
}
