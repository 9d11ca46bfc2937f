//! In many dimensions every Normal step has nearly one length, so all overshoot together.

use std::ops::ControlFlow;

use agnesi::{linalg, math};
use anyhow::ensure;

use super::subject::Subject;
use crate::Heap;
use crate::experiments::chart::Chart;
use crate::experiments::claim::{Claim, cell};
use crate::experiments::plan::{Experiment, Plan, Size};
use crate::experiments::theory::Step::{Cauchy, Normal};
use crate::experiments::theory::{self, Step, USUAL_LENGTH};
use crate::experiments::walk::{Walk, random_walk, standard_normal};
use crate::output::text::count;
use crate::plot::Axis;
use crate::problems::Kind;
use crate::targets::{self, Builtin};

const ACCEPTANCE: &str = "acceptance";

/// A rate is compared with its closed form only if each replicate expects this many events.
const ENOUGH_EVENTS: f64 = 10.0;

pub const STEP_LENGTHS: Experiment = Experiment {
    name: "step-lengths",
    title: "Normal steps concentrate, and Cauchy steps do not (Figure 2)",
    plan: step_lengths,
};

fn step_lengths(size: Size) -> Plan {
    const INFLATIONS: [(f64, &str); 3] = [
        (2.0, "step lengths, k = 2"),
        (20.0, "step lengths, k = 20"),
        (200.0, "step lengths, k = 200"),
    ];
    const SHORT: &str = "share of steps under √d";
    const EXACT_SHORT: &str = "exact share of steps under √d";
    const WIDTH: &str = "interquartile range over median";
    /// The histograms have ten bins to a decade, from 0.1 to 1000.
    const BINS: std::ops::RangeInclusive<i32> = -10..=30;

    let steps = size.pick(30_000, 3000);
    let setup = format!(
        "Steps with k times the target's covariance; 32 replicates of {}. Lengths are over √d, the target's own \
         radius, and the curves give the share in each tenth of a decade.",
        count(steps),
    );
    let mut plan = Plan::new(32, setup);
    let series = |law: Step, dim| format!("{law} d={dim}");
    for (law, dim) in Step::BOTH
        .into_iter()
        .flat_map(|law| [3, 12, 20].map(|dim| (law, dim)))
    {
        for (inflation, histogram) in INFLATIONS {
            let root = math::sqrt(dim as f64);
            let exact = law.shorter_than(root, inflation, dim);
            plan.exact(EXACT_SHORT, series(law, dim), inflation, exact);
            plan.case(series(law, dim), inflation, move |trial| {
                // On a flat target every step is accepted, so the jumps are the steps.
                let (settings, mut lengths) = (
                    random_walk(law, math::sqrt(inflation), trial.seed()),
                    Vec::new(),
                );
                Walk::watched(
                    |_: &Heap| 0.0,
                    Heap(vec![0.0; dim]),
                    settings,
                    steps,
                    |_, squared_jump| {
                        lengths.push(math::sqrt(squared_jump) / root);
                        ControlFlow::Continue(())
                    },
                )?;
                lengths.sort_by(f64::total_cmp);
                let below = |limit: f64| {
                    lengths.partition_point(|&length| length < limit) as f64 / steps as f64
                };
                if exact * steps as f64 >= ENOUGH_EVENTS {
                    trial.record(SHORT, below(1.0));
                }
                let [lower, median, upper] =
                    [1, 2, 3].map(|quarter| lengths[quarter * lengths.len() / 4]);
                trial.record(WIDTH, (upper - lower) / median);
                // One replicate is plenty for a picture.
                for bin in BINS.filter(|_| trial.seed() == 1).collect::<Vec<_>>() {
                    let [low, middle, high] =
                        [-0.5, 0.0, 0.5].map(|at| math::powf(10.0, (f64::from(bin) + at) / 10.0));
                    trial.record_at(histogram, format!("{middle:.3}"), below(high) - below(low));
                }
                Ok(())
            });
        }
    }
    let change = |measure, law, inflation| {
        cell(measure, series(law, 20), inflation) / cell(measure, series(law, 12), inflation)
    };
    let width = |law, dim| cell(WIDTH, series(law, dim), 2);
    plan.claims.extend([
        Claim::derived(
            "Normal: relative width at d = 20 over that at d = 3",
            width(Normal, 20) / width(Normal, 3),
            0.39,
            0.05,
        )
        .unlike(1.0),
        Claim::alike(
            "Cauchy: relative width at d = 20 over that at d = 3",
            width(Cauchy, 20) / width(Cauchy, 3),
        ),
        Claim::alike(
            "Cauchy: short steps at d = 20 over those at d = 12, k = 2",
            change(SHORT, Cauchy, 2),
        ),
        Claim::agrees(SHORT, EXACT_SHORT),
    ]);
    plan.charts
        .extend(INFLATIONS.map(|(_, histogram)| Chart::lines(histogram, Axis::log("length / √d"))));
    plan
}

pub const RANDOM_WALK: Experiment = Experiment {
    name: "random-walk",
    title: "Random-walk acceptance when the step is too long (Tables 4 and 5)",
    plan: gaussian_walk,
};

fn gaussian_walk(size: Size) -> Plan {
    const DIM: usize = 100;
    const EXACT: &str = "exact acceptance at d = 100";
    const LIMIT: &str = "acceptance as d grows";
    let steps = size.pick(31_250, 3125);
    let setup = format!(
        "A standard normal target at d = {DIM}, and steps α times the usual 2.38 / √d; 32 chains of {} steps from \
         exact draws. Rates too small to be seen in that many steps are computed only.",
        count(steps),
    );
    let mut plan = Plan::new(32, setup);
    for stretch in [1.0, 1.2, 1.44, 1.7, 2.0, 2.5, 3.0, 4.0, 5.0] {
        let length = stretch * USUAL_LENGTH;
        for law in Step::BOTH {
            let exact = law.acceptance(length, DIM);
            plan.exact(EXACT, law, stretch, exact);
            plan.exact(LIMIT, law, stretch, law.limiting_acceptance(length));
            if exact * steps as f64 >= ENOUGH_EVENTS {
                plan.case(law, stretch, move |trial| {
                    let target = Builtin::new(targets::Kind::Gaussian, Some(DIM), None)?;
                    let settings = random_walk(law, length / math::sqrt(DIM as f64), trial.seed());
                    let walk = Walk::of(
                        &target,
                        standard_normal(DIM, &mut trial.rng()),
                        settings,
                        steps,
                    )?;
                    trial.record(ACCEPTANCE, walk.acceptance);
                    Ok(())
                });
            }
        }
        plan.exact(
            LIMIT,
            "Cauchy's bound",
            stretch,
            theory::cauchy_acceptance_bound(stretch),
        );
    }
    for law in Step::BOTH {
        let length = law.best_length();
        plan.exact("best length", law, "", length);
        plan.exact("best squared jump", law, "", law.limiting_jump(length));
        plan.exact("best acceptance", law, "", law.limiting_acceptance(length));
    }
    plan.exact(
        "crossover",
        "acceptance",
        "",
        theory::crossover(Step::limiting_acceptance),
    );
    plan.exact(
        "crossover",
        "squared jump",
        "",
        theory::crossover(Step::limiting_jump),
    );
    let jump = |law| cell("best squared jump", law, "");
    let above_bound = cell(LIMIT, Cauchy, 3) / cell(LIMIT, "Cauchy's bound", 3);
    plan.claims.extend([
        Claim::within(
            "Normal: best step length",
            cell("best length", Normal, ""),
            2.38,
            0.005,
        ),
        Claim::within(
            "Normal: acceptance at its best step",
            cell("best acceptance", Normal, ""),
            0.234,
            0.0005,
        ),
        Claim::derived(
            "Best squared jump, Normal over Cauchy",
            jump(Normal) / jump(Cauchy),
            1.87,
            0.005,
        ),
        Claim::within(
            "The α beyond which Cauchy accepts more",
            cell("crossover", "acceptance", ""),
            1.44,
            0.005,
        ),
        Claim::new(
            "Cauchy's acceptance over its lower bound, α = 3",
            above_bound,
            "at least 1",
            1.0..=f64::INFINITY,
        ),
        Claim::agrees(ACCEPTANCE, EXACT),
    ]);
    plan.charts.extend([
        Chart::lines(ACCEPTANCE, Axis::linear("α"))
            .log()
            .beside(EXACT),
        Chart::lines(LIMIT, Axis::linear("α")).log(),
    ]);
    plan
}

pub const POSTERIOR_WALK: Experiment = Experiment {
    name: "posterior-walk",
    title: "Random-walk acceptance on three posteriors (Table 6)",
    plan: posterior_walk,
};

fn posterior_walk(size: Size) -> Plan {
    let (chains, steps) = size.pick((4, 20_000), (4, 1000));
    let setup = format!(
        "d = 12, with covariance k 2.38² Σ / p; {chains} chains of {} steps from exact draws.",
        count(steps)
    );
    let mut plan = Plan::new(size.pick(3, 2), setup);
    for kind in [Kind::Banana, Kind::Funnel, Kind::Shell] {
        let series = |law: Step| format!("{} {law}", kind.name());
        for (law, inflation) in Step::BOTH
            .into_iter()
            .flat_map(|law| [1, 2, 4, 8, 16, 32].map(|k| (law, k)))
        {
            plan.case(series(law), inflation, move |trial| {
                let subject = Subject::get(kind, 12)?;
                let (ln_posterior, dim) =
                    (subject.problem.ln_posterior()?, subject.reference.dim());
                let mut factor = subject.reference.covariance();
                ensure!(linalg::cholesky(&mut factor), "the reference does not vary");
                let settings = random_walk(
                    law,
                    USUAL_LENGTH * math::sqrt(f64::from(inflation) / dim as f64),
                    trial.seed(),
                );
                let (mut total, starts) =
                    (0.0, subject.reference.resample(chains, &mut trial.rng()));
                for (chain, start) in (0..).zip(starts) {
                    // The chain moves in whitened offsets from its start.
                    let target = |offset: &Heap| {
                        let mut theta = offset.clone();
                        linalg::multiply(&factor, &mut theta);
                        linalg::add_scaled(&mut theta, 1.0, start);
                        ln_posterior(&theta)
                    };
                    total += Walk::of(target, Heap(vec![0.0; dim]), settings.chain(chain), steps)?
                        .acceptance;
                }
                trial.record(ACCEPTANCE, total / chains as f64);
                Ok(())
            });
        }
        let lead = |inflation: u32, ahead: Step, behind: Step| {
            let ratio = cell(ACCEPTANCE, series(ahead), inflation)
                / cell(ACCEPTANCE, series(behind), inflation);
            (
                format!("{}, k = {inflation}: {ahead} over {behind}", kind.name()),
                ratio,
            )
        };
        for ((statement, ratio), published, range) in [
            (lead(1, Normal, Cauchy), "1.4", 1.0..=2.1),
            (lead(2, Normal, Cauchy), "above 1", 1.0..=f64::INFINITY),
            (lead(4, Cauchy, Normal), "above 1", 1.0..=f64::INFINITY),
            (lead(8, Cauchy, Normal), "3 to 5", 3.0..=5.0),
            (lead(16, Cauchy, Normal), "5 to 8", 5.0..=8.0),
        ] {
            plan.claims
                .push(Claim::new(statement, ratio, published, range).unlike(1.0));
        }
    }
    plan.charts
        .push(Chart::lines(ACCEPTANCE, Axis::log("k")).log());
    plan
}
