//! Whether the chains can be trusted, and what to do if not.

use agnesi::mcmc::{MAX_NECK_MISFIT, Method, Rate, Report, Settings};

use super::checks::{Checks, ESCAPED};
use crate::output::Verdict;
use crate::output::text::{count, percent};

/// The limits that Vehtari and others (2021) advise.
const MAX_RHAT: f64 = 1.01;
const MIN_ESS: f64 = 400.0;

pub fn of(checks: &Checks, settings: &Settings<f64>, reports: &[Report<f64>]) -> Verdict {
    let mut verdict = Verdict::default();
    if let Some(name) = &checks.escaped {
        verdict.warnings.push(format!(
            "{name} ran off beyond {ESCAPED:e}, so the density probably has no finite integral. \
             Give it a proper prior."
        ));
    }
    if reports
        .iter()
        .any(|report| report.neck_misfit > MAX_NECK_MISFIT)
    {
        verdict.warnings.push(
            "The spread of some parameters depends strongly on others, as in a funnel, in a way that warm-up \
             could not straighten. The chains may miss the narrow part, however well they seem to mix. \
             List the governing parameters first, or write the model in its non-centred form."
                .to_owned(),
        );
    }
    let remedy = if settings.method != Method::Auto {
        "Try --method auto, or more --draws."
    } else if settings.temperatures == 1 {
        "Ask for more --draws. If each chain keeps to a mode of its own, add --temperatures 8."
    } else {
        "Ask for more --draws or more --temperatures."
    };
    let (rhat, name) = checks.least_agreed();
    if rhat > MAX_RHAT {
        verdict.warnings.push(format!(
            "The chains have not converged: R-hat is {rhat:.3} for {name}, and should be at most {MAX_RHAT}. {remedy}"
        ));
    }
    let (ess, name) = checks.least_effective();
    if ess < MIN_ESS {
        verdict.warnings.push(format!(
            "The {} draws are worth only {ess:.0} independent ones for {name}, and {MIN_ESS} are needed. {}",
            count(checks.draws as u64),
            if rhat > MAX_RHAT { "" } else { "Ask for more --draws." },
        ).trim_end().to_owned());
    }
    verdict.notes.push(acceptance(reports));
    if reports.len() == 1 {
        verdict
            .notes
            .push("One chain cannot show a mode that it has missed; four are safer.".to_owned());
    }
    verdict
}

/// The share of each kind of move that was accepted, as a sentence.
fn acceptance(reports: &[Report<f64>]) -> String {
    let share = |kind: &str, rate: fn(&Report<f64>) -> Rate| {
        let offered: u64 = reports.iter().map(|report| rate(report).offered).sum();
        let accepted: u64 = reports.iter().map(|report| rate(report).accepted).sum();
        (offered > 0).then(|| format!("{} of {kind}", percent(accepted as f64 / offered as f64)))
    };
    let shares = [
        share("independent moves", |report| report.independent),
        share("local moves", |report| report.local),
        share("swaps", |report| report.swaps),
    ];
    format!(
        "Accepted: {}.",
        shares.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )
}
