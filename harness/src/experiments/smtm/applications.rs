//! The two applications of SMTM that come with a model.

use agnesi::mcmc::Settings;
use anyhow::{Result, bail};

use super::{SAMPLER_KEY, samplers};
use crate::driver::{Mcmc, Run};
use crate::experiments::chart::Chart;
use crate::experiments::claim::{Claim, cell};
use crate::experiments::plan::{Experiment, Plan, Size, Trial};
use crate::output::{Draws, Sampler, text::count};
use crate::targets::{Builtin, Kind, Portfolio};

const EFFICIENCY: &str = "least ESS per 1000 evaluations";
const RHAT: &str = "largest R-hat";

/// Runs four chains as `agnesi mcmc` does, and records how they mixed.
fn sample(trial: &mut Trial, kind: Kind, settings: Settings<f64>, draws: usize) -> Result<Draws> {
    let target = Builtin::new(kind, None, None)?;
    let support = target.support();
    let plan = Mcmc {
        settings,
        draws,
        ..Mcmc::new(target.names(), &support)
    };
    let outcome = Run::new(kind.name())
        .seed(trial.seed())
        .threads(1)
        .quiet()
        .mcmc(&plan, || &target)?;
    let Sampler::Mcmc(record) = &outcome.sampler else {
        bail!("the run left no record of its chains")
    };
    trial.record(
        EFFICIENCY,
        1000.0 * record.min_ess / record.evaluations as f64,
    );
    trial.record(RHAT, record.max_rhat);
    Ok(outcome.draws)
}

pub const REGRESSION: Experiment = Experiment {
    name: "smtm-regression",
    title: "Robust regression with outliers",
    plan: regression,
};

fn regression(size: Size) -> Plan {
    let draws = size.pick(10_000, 2000);
    let setup = format!(
        "Eight tries and tuned steps; four chains of {} draws. The tutorial's comparison with NUTS is not repeated \
         here, since agnesi has no sampler that uses gradients. {SAMPLER_KEY}",
        count(draws as u64),
    );
    let mut plan = Plan::new(size.pick(5, 2), setup);
    for (name, settings) in samplers(8) {
        plan.case("", name, move |trial| {
            sample(trial, Kind::RobustRegression, settings, draws).map(drop)
        });
    }
    plan.claims.push(Claim::new(
        "SMTM converges: largest R-hat",
        cell(RHAT, "", "SMTM"),
        "robust",
        0.0..=1.01,
    ));
    plan.charts
        .extend([Chart::dots(EFFICIENCY).log(), Chart::dots(RHAT).ideal(1.0)]);
    plan
}

pub const VALUE_AT_RISK: Experiment = Experiment {
    name: "smtm-value-at-risk",
    title: "Value at risk of a portfolio with t(5) returns",
    plan: value_at_risk,
};

fn value_at_risk(size: Size) -> Plan {
    const ESTIMATE: &str = "99% value at risk over the exact one";
    let draws = size.pick(50_000, 5000);
    let setup = format!(
        "Ten assets, five tries and tuned steps; four chains of {} draws. {SAMPLER_KEY}",
        count(draws as u64)
    );
    let mut plan = Plan::new(size.pick(5, 2), setup);
    for (name, settings) in samplers(5) {
        plan.case("", name, move |trial| {
            let draws = sample(trial, Kind::ValueAtRisk, settings, draws)?;
            trial.record(
                ESTIMATE,
                Portfolio::value_at_risk(draws.rows()) / Portfolio::exact_value_at_risk(),
            );
            Ok(())
        });
    }
    plan.claims.push(Claim::within(
        format!("SMTM: {ESTIMATE}"),
        cell(ESTIMATE, "", "SMTM"),
        1.0,
        0.05,
    ));
    plan.charts.extend([
        Chart::dots(ESTIMATE).ideal(1.0),
        Chart::dots(EFFICIENCY).log(),
    ]);
    plan
}
