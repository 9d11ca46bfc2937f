//! Stereographic Multi-Try Metropolis against the samplers that it builds on.

use std::ops::ControlFlow;

use agnesi::diagnostics::Diagnoser;
use agnesi::mcmc::{Balance, Method, Settings};
use agnesi::{linalg, math};
use anyhow::Result;
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use super::{SAMPLER_KEY, samplers};
use crate::Heap;
use crate::experiments::chart::Chart;
use crate::experiments::claim::{Claim, cell};
use crate::experiments::plan::{Experiment, Plan, Size};
use crate::experiments::theory::USUAL_LENGTH;
use crate::experiments::walk::{Walk, standard_normal};
use crate::metrics::unit_vector;
use crate::output::{quantile, text::count};
use crate::plot::Axis;
use crate::targets::{Builtin, Kind};

const DIM: usize = 50;
const D: f64 = DIM as f64;

/// The tutorial's step on the sphere, and the usual one in flat space. Auto still tunes itself.
fn untuned(settings: Settings<f64>) -> Settings<f64> {
    match settings.method {
        Method::Auto => settings,
        Method::Smtm => settings.step(1.0 / math::sqrt(D)).tuning(0),
        Method::Mtm | Method::Rwm => settings.step(USUAL_LENGTH / math::sqrt(D)).tuning(0),
    }
}

/// The radius that holds a share of a standard multivariate t, or of a normal if `nu` is infinite.
fn radius_holding(share: f64, nu: f64) -> Result<f64> {
    Ok(math::sqrt(if nu.is_finite() {
        D * FisherSnedecor::new(D, nu)?.inverse_cdf(share)
    } else {
        ChiSquared::new(D)?.inverse_cdf(share)
    }))
}

pub const TRIES: Experiment = Experiment {
    name: "smtm-tries",
    title: "SMTM's best acceptance rate, by tries and balancing",
    plan: tries,
};

fn tries(size: Size) -> Plan {
    const BEST: &str = "best acceptance";
    const EFFICIENCY: &str = "squared jump per evaluation";
    let steps = size.pick(100_000, 3000);
    let setup = format!(
        "{DIM} independent N(0.5, 0.75) coordinates. Chains of {} steps at each of 12 step sizes; the best is the \
         top of a parabola through the five around the largest mean squared jump.",
        count(steps),
    );
    let mut plan = Plan::new(size.pick(5, 2), setup);
    for (name, balance) in [("global", Balance::Global), ("local", Balance::Local)] {
        for tries in [1, 2, 3, 5, 10, 20] {
            plan.case(name, tries, move |trial| {
                let target = |x: &Heap| x.iter().map(|x| (x - 0.5) * (x - 0.5)).sum::<f64>() / -1.5;
                let mut rng = trial.rng();
                let settings = Settings::new()
                    .method(Method::Smtm)
                    .tries(tries)
                    .balance(balance)
                    .tuning(0)
                    .seed(trial.seed());
                let walk = |rung: u32| {
                    let start = (0..DIM)
                        .map(|_| rng.normal(0.5, math::sqrt(0.75)))
                        .collect();
                    let step = 2.2 / D * math::powf(1.2, f64::from(rung));
                    Walk::of(target, start, settings.step(step).chain(rung), steps)
                };
                let (acceptance, squared_jump) =
                    at_longest_jump(&(0..12).map(walk).collect::<Result<Vec<_>>>()?);
                trial.record(BEST, acceptance);
                trial.record(EFFICIENCY, squared_jump / f64::from(2 * tries - 1));
                Ok(())
            });
        }
    }
    for (balance, tries, published) in [
        ("global", 1, 0.234),
        ("global", 2, 0.32),
        ("global", 3, 0.37),
        ("local", 5, 0.57),
        ("local", 20, 0.57),
    ] {
        let statement = format!("Best acceptance, {balance} balancing, N = {tries}");
        plan.claims.push(Claim::within(
            statement,
            cell(BEST, balance, tries),
            published,
            0.03,
        ));
    }
    plan.charts.extend([
        Chart::lines(BEST, Axis::log("tries")),
        Chart::lines(EFFICIENCY, Axis::log("tries")).log(),
    ]);
    plan
}

/// The acceptance and squared jump at the best of five or more evenly spaced step sizes.
fn at_longest_jump(walks: &[Walk]) -> (f64, f64) {
    let best =
        (0..walks.len()).max_by(|&a, &b| walks[a].squared_jump.total_cmp(&walks[b].squared_jump));
    let window = &walks[best.unwrap_or(0).clamp(2, walks.len() - 3) - 2..][..5];
    // Least squares at -2, .., 2: the constant, linear and quadratic coefficients.
    let fit = |of: fn(&Walk) -> f64| {
        let values: Vec<f64> = window.iter().map(of).collect();
        [
            ([-3.0, 12.0, 17.0, 12.0, -3.0], 35.0),
            ([-2.0, -1.0, 0.0, 1.0, 2.0], 10.0),
            ([2.0, -1.0, -2.0, -1.0, 2.0], 14.0),
        ]
        .map(|(weights, divisor)| linalg::dot(&weights, &values) / divisor)
    };
    let jump = fit(|walk| walk.squared_jump);
    let top = (jump[1] / (2.0 * jump[2].abs())).clamp(-2.0, 2.0);
    let at_top = |[a, b, c]: [f64; 3]| a + top * (b + top * c);
    (at_top(fit(|walk| walk.acceptance)), at_top(jump))
}

pub const HEAVY_TAILS: Experiment = Experiment {
    name: "smtm-heavy-tails",
    title: "Six samplers on a t(3) in 50 dimensions",
    plan: heavy_tails,
};

fn heavy_tails(size: Size) -> Plan {
    const NU: f64 = 3.0;
    const JUMP: &str = "mean squared jump";
    const ESS: &str = "bulk ESS of the median coordinate";
    const BEYOND: &str = "share beyond the 99% radius";
    let steps: usize = size.pick(10_000, 2000);
    let setup = format!(
        "Five tries and {} steps from a standard normal point. The fixed step is 1 / √d on the sphere and 2.38 / √d in flat space. {SAMPLER_KEY}",
        count(steps as u64),
    );
    let mut plan = Plan::new(size.pick(11, 3), setup);
    for (name, tuned) in samplers(5) {
        let fixed = (tuned.method != Method::Auto).then(|| ("fixed step", untuned(tuned)));
        for (series, settings) in [("tuned step", tuned)].into_iter().chain(fixed) {
            plan.case(series, name, move |trial| {
                let target = Builtin::new(Kind::StudentT, Some(DIM), Some(NU))?;
                let (start, far) = (
                    standard_normal(DIM, &mut trial.rng()),
                    radius_holding(0.99, NU)?,
                );
                let (mut columns, mut beyond) = (vec![Vec::new(); DIM], 0.0);
                let walk = Walk::watched(
                    &target,
                    start,
                    settings.seed(trial.seed()),
                    steps as u64,
                    |draw, _| {
                        columns
                            .iter_mut()
                            .zip(draw.point.iter())
                            .for_each(|(column, &x)| column.push(x));
                        beyond += f64::from(linalg::dot(draw.point, draw.point) > far * far);
                        ControlFlow::Continue(())
                    },
                )?;
                let mut memory = vec![0.0; Diagnoser::memory_len(1, steps)];
                let mut diagnoser = Diagnoser::new(1, steps, &mut memory)?;
                let sizes = columns
                    .iter()
                    .map(|column| Ok(diagnoser.diagnose(column)?.ess_bulk));
                let ess = quantile(&mut sizes.collect::<Result<Vec<_>>>()?, 0.5);
                // By convention a constant has a full ESS, but a chain that never moved has one draw.
                trial.record(ESS, if walk.squared_jump > 0.0 { ess } else { 1.0 });
                trial.record(JUMP, walk.squared_jump);
                trial.record(BEYOND, beyond / steps as f64);
                Ok(())
            });
        }
    }
    for (measure, rival, published) in [(JUMP, "MTM", 2.1), (JUMP, "RWM", 3.7), (ESS, "MTM", 2.5)] {
        let ratio = cell(measure, "tuned step", "SMTM") / cell(measure, "tuned step", rival);
        plan.claims.push(Claim::times(
            format!("Tuned SMTM over {rival}: {measure}"),
            ratio,
            published,
        ));
    }
    for series in ["tuned step", "fixed step"] {
        let statement = format!("SMTM with a {series} explores the tails: {BEYOND}");
        plan.claims
            .push(Claim::about(statement, cell(BEYOND, series, "SMTM"), 0.01));
    }
    plan.charts.extend([
        Chart::dots(JUMP).log(),
        Chart::dots(ESS).log(),
        Chart::dots(BEYOND).ideal(0.01),
    ]);
    plan
}

pub const RETURN: Experiment = Experiment {
    name: "smtm-return",
    title: "Return from the tails",
    plan: return_from_tails,
};

fn return_from_tails(size: Size) -> Plan {
    const STEPS: &str = "steps to the median radius";
    let limit = size.pick(200_000, 20_000);
    let setup = format!(
        "d = {DIM}, five tries and fixed steps, from a given norm; a chain gives up after {} steps. Auto is put back \
         at the start after its warm-up, which is not counted. {SAMPLER_KEY}",
        count(limit),
    );
    let mut plan = Plan::new(size.pick(11, 3), setup);
    for (start, nu, norm) in [
        ("t(3), 100", 3.0, 100.0),
        ("t(50), 100", D, 100.0),
        ("normal, 1e6", f64::INFINITY, 1e6),
    ] {
        for (name, settings) in samplers(5) {
            plan.case(name, start, move |trial| {
                let (target, home) = (
                    Builtin::new(Kind::StudentT, Some(DIM), Some(nu))?,
                    radius_holding(0.5, nu)?,
                );
                let start = unit_vector(DIM, &mut trial.rng())
                    .into_iter()
                    .map(|x| x * norm)
                    .collect();
                let walk = Walk::watched(
                    &target,
                    start,
                    untuned(settings).seed(trial.seed()),
                    limit,
                    |draw, _| {
                        if linalg::dot(draw.point, draw.point) < home * home {
                            ControlFlow::Break(())
                        } else {
                            ControlFlow::Continue(())
                        }
                    },
                )?;
                trial.record(STEPS, walk.steps as f64);
                Ok(())
            });
        }
    }
    let ratio = |above, below, start| cell(STEPS, above, start) / cell(STEPS, below, start);
    plan.claims.extend([
        Claim::times(
            "t(3): steps of SMTM over those of MTM",
            ratio("SMTM", "MTM", "t(3), 100"),
            0.4,
        ),
        Claim::times(
            "t(50), which the theorem covers: the same",
            ratio("SMTM", "MTM", "t(50), 100"),
            0.4,
        ),
        Claim::new(
            "Normal: steps with global over local balancing",
            ratio("SMTM", "SMTM-LB", "normal, 1e6"),
            "start with global",
            0.0..=1.0,
        ),
    ]);
    plan.charts.push(Chart::dots(STEPS).log());
    plan
}
