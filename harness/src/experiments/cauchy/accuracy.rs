//! The two kernels on the five problems.

use anyhow::Result;

use super::subject::{
    CAUCHY, CAUCHY_PSIS, NORMAL, NORMAL_PSIS, Protocol, Subject, VARIANTS, Variant,
};
use crate::experiments::chart::Chart;
use crate::experiments::claim::{Claim, Quantity, cell};
use crate::experiments::plan::{Experiment, Plan, Size, Trial};
use crate::metrics::{C2st, DIRECTIONS, Sample, sliced_wasserstein};
use crate::plot::Axis;
use crate::problems::Kind::{self, Banana, Funnel, Gaussian, Gene, Shell};

const SWD: &str = "SWD";
const OVERSCALE: &str = "overscale";
const ESS: &str = "ESS / N";
const JOINT: &str = "joint C2ST";
const MARGINAL: &str = "marginal C2ST";
const PAIRWISE: &str = "pairwise C2ST";

/// Runs one problem, records what is cheap to measure, and returns the last population.
fn score(
    trial: &mut Trial,
    subject: &Subject,
    protocol: Protocol,
    variant: Variant,
) -> Result<Sample> {
    let last = subject.run(protocol.settings(variant, trial.seed()))?;
    trial.record(
        SWD,
        sliced_wasserstein(&last.sample, &subject.reference, DIRECTIONS),
    );
    trial.record(OVERSCALE, subject.overscale(&last.sample));
    trial.record(ESS, last.ess_share);
    trial.record("generations", last.generation as f64);
    Ok(last.sample)
}

fn replicates(size: Size, kind: Kind) -> u64 {
    size.pick(if kind == Gene { 3 } else { 5 }, 2)
}

/// The paper's ratio of two figures, as a claim that they are alike if it is near 1.
fn comparison(statement: String, ratio: Quantity, [above, below]: [f64; 2]) -> Claim {
    let published = above / below;
    let claim = if (0.8..=1.25).contains(&published) {
        Claim::about
    } else {
        Claim::times
    };
    claim(statement, ratio, published).quoted_as(format!("{above} / {below}"))
}

pub const ACCURACY: Experiment = Experiment {
    name: "accuracy",
    title: "Normal against Cauchy on the five problems (Table 7)",
    plan: accuracy,
};

fn accuracy(size: Size) -> Plan {
    let (protocol, draws) = (Protocol::new(size), size.pick(2000, 100));
    let mut plan = Plan::new(
        0,
        format!("{protocol}. Each C2ST uses {draws} draws a side."),
    );
    let series = |variant: Variant, dim: usize| format!("{variant} d={dim}");
    let at = |measure, variant, dim, kind: Kind| cell(measure, series(variant, dim), kind.name());
    for kind in [Gaussian, Funnel, Banana, Shell, Gene] {
        plan.replicates = replicates(size, kind);
        for (dim, variant) in [(3, NORMAL), (3, CAUCHY), (12, NORMAL), (12, CAUCHY)] {
            plan.case(series(variant, dim), kind.name(), move |trial| {
                let subject = Subject::get(kind, dim)?;
                let test = C2st::new(
                    &score(trial, &subject, protocol, variant)?,
                    &subject.reference,
                    draws,
                );
                trial.record(JOINT, test.joint());
                trial.record(MARGINAL, test.marginal());
                trial.record(PAIRWISE, test.pairwise());
                Ok(())
            });
        }
        let statement = format!("{}, d = 3: SWD, Normal over Cauchy", kind.name());
        plan.claims.push(Claim::alike(
            statement,
            at(SWD, NORMAL, 3, kind) / at(SWD, CAUCHY, 3, kind),
        ));
    }
    for (measure, kind, published) in [
        (SWD, Gaussian, [0.034, 0.031]),
        (SWD, Funnel, [0.122, 0.061]),
        (SWD, Banana, [0.903, 0.018]),
        (SWD, Shell, [0.039, 0.029]),
        (SWD, Gene, [0.687, 0.059]),
        (OVERSCALE, Funnel, [100.0, 17.0]),
        (OVERSCALE, Banana, [3737.0, 2.0]),
        (OVERSCALE, Gene, [277.0, 0.3]),
        (ESS, Shell, [0.22, 0.48]),
        (MARGINAL, Banana, [0.99, 0.53]),
        (MARGINAL, Gene, [0.70, 0.58]),
        (JOINT, Gaussian, [0.88, 0.85]),
        (JOINT, Shell, [0.79, 0.64]),
    ] {
        let [normal, cauchy] = [NORMAL, CAUCHY].map(|variant| at(measure, variant, 12, kind));
        let statement = |of| format!("{}, d = 12: {measure}, {of}", kind.name());
        if matches!(measure, MARGINAL | JOINT) {
            // Accuracies lie between 0.5 and 1, so a factor of 1.5 on their ratio would pass anything.
            plan.claims.push(Claim::within(
                statement("Normal"),
                normal,
                published[0],
                0.05,
            ));
            plan.claims.push(Claim::within(
                statement("Cauchy"),
                cauchy,
                published[1],
                0.05,
            ));
        } else {
            plan.claims.push(comparison(
                statement("Normal over Cauchy"),
                normal.clone() / cauchy.clone(),
                published,
            ));
            plan.quotes
                .extend([normal, cauchy].into_iter().zip(published));
        }
    }
    plan.charts.extend([
        Chart::dots(SWD).log(),
        Chart::dots(OVERSCALE).log().ideal(2.0),
        Chart::dots(ESS),
    ]);
    plan.charts
        .extend([JOINT, MARGINAL, PAIRWISE].map(|measure| Chart::dots(measure).ideal(0.5)));
    plan
}

pub const SMOOTHING: Experiment = Experiment {
    name: "smoothing",
    title: "With and without Pareto smoothing, at a fixed budget (Table 8)",
    plan: smoothing,
};

fn smoothing(size: Size) -> Plan {
    let usual = Protocol::new(size);
    let protocol = Protocol {
        budget: usual.budget / 2,
        min_acceptance: 0.0,
        ..usual
    };
    let mut plan = Plan::new(0, format!("d = 12; {protocol}."));
    for kind in [Gaussian, Funnel, Banana, Shell, Gene] {
        plan.replicates = replicates(size, kind);
        for variant in VARIANTS {
            plan.case(variant, kind.name(), move |trial| {
                score(trial, &*Subject::get(kind, 12)?, protocol, variant).map(drop)
            });
        }
    }
    for (kind, variants, published) in [
        (Gaussian, [CAUCHY, CAUCHY_PSIS], [0.032, 0.018]),
        (Funnel, [CAUCHY, CAUCHY_PSIS], [0.080, 0.061]),
        (Banana, [CAUCHY, CAUCHY_PSIS], [0.018, 0.018]),
        (Shell, [CAUCHY, CAUCHY_PSIS], [0.030, 0.032]),
        (Gene, [CAUCHY, CAUCHY_PSIS], [0.066, 0.121]),
        (Shell, [NORMAL, NORMAL_PSIS], [0.041, 0.337]),
    ] {
        let [without, with] = variants.map(|variant| cell(SWD, variant, kind.name()));
        let statement = format!(
            "{}, {}: SWD without PSIS over that with it",
            kind.name(),
            variants[0]
        );
        plan.claims.push(comparison(
            statement,
            without.clone() / with.clone(),
            published,
        ));
        plan.quotes
            .extend([without, with].into_iter().zip(published));
    }
    plan.charts
        .extend([Chart::dots(SWD).log(), Chart::dots(ESS)]);
    plan
}

pub const GENE: Experiment = Experiment {
    name: "gene",
    title: "Gene as the dimension grows (Figure 5)",
    plan: gene,
};

fn gene(size: Size) -> Plan {
    let protocol = Protocol::new(size);
    // At d = 20 nearly every Normal proposal leaves the prior, which is slow at any budget.
    let dims = size.pick([3, 6, 9, 12, 15, 20], [3, 4, 6, 8, 10, 12]);
    let [.., high, highest] = dims;
    let mut plan = Plan::new(
        replicates(size, Gene),
        format!("d from 3 to {highest}; {protocol}."),
    );
    for variant in VARIANTS {
        for dim in dims {
            plan.case(variant, dim, move |trial| {
                score(trial, &*Subject::get(Gene, dim)?, protocol, variant).map(drop)
            });
        }
    }
    for (loser, winner, dim) in [
        (NORMAL, CAUCHY, high),
        (NORMAL, CAUCHY_PSIS, highest),
        (NORMAL_PSIS, CAUCHY_PSIS, highest),
        (CAUCHY, CAUCHY_PSIS, highest),
    ] {
        let ratio = cell(SWD, loser, dim) / cell(SWD, winner, dim);
        let statement = format!("d = {dim}: SWD, {loser} over {winner}");
        plan.claims
            .push(Claim::new(statement, ratio, "the first fails", 2.0..=f64::INFINITY).unlike(1.0));
    }
    for (measure, published) in [(SWD, 0.128), (ESS, 0.37)] {
        plan.claims.push(
            Claim::about(
                format!("d = {highest}, {CAUCHY_PSIS}: {measure}"),
                cell(measure, CAUCHY_PSIS, highest),
                published,
            )
            .quoted_as(format!("{published} at d = 20")),
        );
    }
    plan.charts.extend([
        Chart::lines(SWD, Axis::whole("d")).log(),
        Chart::lines(ESS, Axis::whole("d")),
    ]);
    plan
}
