//! The particle cloud, and so the kernel, is far wider than the posterior.

use agnesi::abc::{Batch, Model};
use agnesi::{Key, LANES, Lanes, Streams, linalg, math};

use super::subject::{CAUCHY, NORMAL, Protocol, Subject, VARIANTS};
use crate::Heap;
use crate::experiments::chart::Chart;
use crate::experiments::claim::{Claim, cell};
use crate::experiments::plan::{Experiment, Plan, Size};
use crate::experiments::theory;
use crate::output::text::count;
use crate::plot::Axis;
use crate::problems::{Kind, Problem};

const OVERSCALE: &str = "overscale";
const GENERATIONS: &str = "generations";

pub const BY_GENERATION: Experiment = Experiment {
    name: "overscale",
    title: "Overscale by generation (Figure 1)",
    plan: by_generation,
};

fn by_generation(size: Size) -> Plan {
    const LAST: &str = "last overscale";
    const FALL: &str = "fall over the last five generations";
    let protocol = Protocol::new(size);
    let mut plan = Plan::new(size.pick(3, 2), format!("The Normal kernel; {protocol}."));
    for (kind, dim, generations, last) in [
        (Kind::Gaussian, 3, 26.0, Some(2.0)),
        (Kind::Gaussian, 7, 40.0, Some(2.0)),
        (Kind::Gaussian, 12, 53.0, None),
        (Kind::Funnel, 3, 29.0, Some(2.0)),
        (Kind::Funnel, 7, 43.0, Some(5.0)),
        (Kind::Funnel, 12, 56.0, None),
    ] {
        let series = format!("{} d={dim}", kind.name());
        plan.case(&series, "", move |trial| {
            let (subject, mut trace) = (Subject::get(kind, dim)?, Vec::new());
            let (problem, settings) = (&subject.problem, protocol.settings(NORMAL, trial.seed()));
            subject.run_model(problem, problem.observed(), settings, |now| {
                trace.push(subject.overscale(&now.sample))
            })?;
            for (generation, &overscale) in trace.iter().enumerate() {
                trial.record_at(OVERSCALE, generation, overscale);
            }
            let last = trace.len() - 1;
            trial.record(GENERATIONS, last as f64);
            trial.record(LAST, trace[last]);
            trial.record(FALL, trace[last.saturating_sub(5)] / trace[last]);
            Ok(())
        });
        let of = |what| format!("{}, d = {dim}: {what}", kind.name());
        plan.claims.push(Claim::within(
            of(GENERATIONS),
            cell(GENERATIONS, &series, ""),
            generations,
            generations / 5.0,
        ));
        plan.claims
            .extend(last.map(|last| Claim::about(of(LAST), cell(LAST, &series, ""), last)));
    }
    plan.claims.extend([
        Claim::new(
            format!("gaussian, d = 12: {FALL}"),
            cell(FALL, "gaussian d=12", ""),
            "still falling",
            1.1..=f64::INFINITY,
        ),
        Claim::new(
            format!("funnel, d = 12: {LAST}"),
            cell(LAST, "funnel d=12", ""),
            "over 150",
            150.0..=f64::INFINITY,
        )
        .unlike(2.0),
    ]);
    plan.charts.push(
        Chart::lines(OVERSCALE, Axis::whole("generation"))
            .log()
            .ideal(2.0),
    );
    plan
}

pub const BY_PARTICLES: Experiment = Experiment {
    name: "particles",
    title: "More particles do not shrink the overscale (Tables 1 and 9)",
    plan: by_particles,
};

fn by_particles(size: Size) -> Plan {
    const ESS: &str = "ESS / N";
    let protocol = Protocol {
        min_acceptance: 0.01,
        ..Protocol::new(size)
    };
    let sizes = [500, 1000, 2000, 4000, 8000].map(|particles| particles / size.pick(1, 10));
    let [fewest, .., usual, most] = sizes;
    let setup =
        format!("Funnel at d = 12; {protocol}; and the same from {fewest} to {most} particles.");
    let mut plan = Plan::new(size.pick(3, 2), setup);
    let published = [
        (870.0, 0.80, 40..=42),
        (621.0, 0.17, 46..=50),
        (864.0, 0.89, 40..=42),
        (607.0, 0.51, 46..=50),
    ];
    for (variant, (overscale, ess, generations)) in VARIANTS.into_iter().zip(published) {
        for particles in sizes {
            plan.case(variant, particles, move |trial| {
                let subject = Subject::get(Kind::Funnel, 12)?;
                let last = subject.run(
                    Protocol {
                        particles,
                        ..protocol
                    }
                    .settings(variant, trial.seed()),
                )?;
                trial.record(OVERSCALE, subject.overscale(&last.sample));
                trial.record(ESS, last.ess_share);
                trial.record(GENERATIONS, last.generation as f64);
                Ok(())
            });
        }
        let at = |measure, particles| cell(measure, variant, particles);
        let (low, high) = generations.into_inner();
        plan.claims.extend([
            Claim::alike(
                format!("{variant}: overscale with the most particles over the fewest"),
                at(OVERSCALE, most) / at(OVERSCALE, fewest),
            ),
            Claim::about(
                format!("{variant}: overscale"),
                at(OVERSCALE, usual),
                overscale,
            ),
            Claim::within(format!("{variant}: {ESS}"), at(ESS, usual), ess, 0.1),
            Claim::new(
                format!("{variant}: generations"),
                at(GENERATIONS, usual),
                format!("{low} to {high}"),
                0.8 * f64::from(low)..=1.2 * f64::from(high),
            ),
        ]);
    }
    plan.charts.extend([
        Chart::lines(OVERSCALE, Axis::log("particles")).log(),
        Chart::lines(ESS, Axis::log("particles")),
    ]);
    plan
}

pub const BY_TOLERANCE: Experiment = Experiment {
    name: "tolerance",
    title: "Acceptance and overscale against the tolerance (Figure 3, Table 2)",
    plan: by_tolerance,
};

/// The standard deviation of the Gaussian problem's posterior is one over this.
const ROOT_ROWS: f64 = 7.071_067_811_865_475;

fn by_tolerance(size: Size) -> Plan {
    const ACCEPTANCE: &str = "acceptance at the centre";
    const EXACT_ACCEPTANCE: &str = "exact acceptance";
    const EXACT_OVERSCALE: &str = "exact overscale";
    let protocol = Protocol {
        budget: 100_000_000,
        min_acceptance: 0.0,
        particles: size.pick(2000, 400),
    };
    let draws = size.pick(100_000, 10_000);
    let setup = format!(
        "Gaussian, with the tolerance η in posterior standard deviations. Overscale comes from runs of the Cauchy \
         kernel with {} particles down to η, and each acceptance rate from 32 times {} simulations.",
        count(protocol.particles as u64),
        count(draws),
    );
    let mut plan = Plan::new(size.pick(3, 2), setup);
    let published = [(3, 3.2, 0.6084), (7, 3.5556, 0.5711), (12, 3.7143, 0.5543)];
    for (dim, overscale, acceptance) in published {
        let (series, root) = (format!("d = {dim}"), math::sqrt(dim as f64));
        plan.replicates = size.pick(3, 2);
        for multiple in [1.0, 2.0, 5.0, 10.0] {
            plan.exact(
                EXACT_OVERSCALE,
                &series,
                multiple,
                theory::overscale(multiple * root, dim),
            );
            plan.case(&series, multiple, move |trial| {
                let subject = Subject::get(Kind::Gaussian, dim)?;
                let last = subject.run(
                    protocol
                        .settings(CAUCHY, trial.seed())
                        .tolerance(multiple * root / ROOT_ROWS),
                )?;
                trial.record(OVERSCALE, subject.overscale(&last.sample));
                Ok(())
            });
        }
        plan.replicates = 32;
        for multiple in [0.6, 0.8, 1.0, 1.2, 1.4] {
            plan.exact(
                EXACT_ACCEPTANCE,
                &series,
                multiple,
                theory::abc_acceptance(multiple * root, 0.0, dim),
            );
            plan.case(&series, multiple, move |trial| {
                let problem = Problem::generated(Kind::Gaussian, Some(dim))?;
                trial.record(
                    ACCEPTANCE,
                    acceptance_at_centre(
                        &problem,
                        multiple * root / ROOT_ROWS,
                        draws,
                        trial.seed(),
                    ),
                );
                Ok(())
            });
        }
        plan.claims.extend([
            Claim::derived(
                format!("{series}, η = √d: simulated overscale"),
                cell(OVERSCALE, &series, 1),
                overscale,
                overscale / 10.0,
            ),
            Claim::derived(
                format!("{series}, η = √d: simulated acceptance"),
                cell(ACCEPTANCE, &series, 1),
                acceptance,
                0.01,
            ),
        ]);
        let widest = cell(OVERSCALE, &series, 10) / cell(EXACT_OVERSCALE, &series, 10);
        plan.claims.push(Claim::derived(
            format!("{series}, η = 10 √d: simulated over exact overscale"),
            widest,
            1.0,
            0.1,
        ));
    }
    plan.claims
        .push(Claim::agrees(ACCEPTANCE, EXACT_ACCEPTANCE));
    plan.charts.extend([
        Chart::lines(ACCEPTANCE, Axis::linear("η / √d")).beside(EXACT_ACCEPTANCE),
        Chart::lines(OVERSCALE, Axis::log("η / √d"))
            .log()
            .beside(EXACT_OVERSCALE),
    ]);
    plan
}

fn acceptance_at_centre(problem: &Problem, tolerance: f64, draws: u64, seed: u64) -> f64 {
    let centre: Vec<_> = problem
        .observed()
        .iter()
        .map(|&mean| Lanes([mean; LANES]))
        .collect();
    let (mut streams, mut means) = (Streams::new(Key::new(seed), 0), centre.clone());
    let mut accepted = 0;
    for _ in 0..draws / LANES as u64 {
        problem.simulate_lanes(&centre, &mut streams, &mut means);
        let distances = length(
            means
                .iter()
                .zip(&centre)
                .map(|(&mean, &centre)| mean - centre),
        );
        accepted += distances
            .0
            .iter()
            .filter(|&&distance| distance <= tolerance)
            .count();
    }
    accepted as f64 / draws as f64
}

fn length<const L: usize>(vector: impl Iterator<Item = Lanes<f64, L>>) -> Lanes<f64, L> {
    vector.fold(Lanes::ZERO, |sum, x| sum + x * x).sqrt()
}

pub const BY_SUMMARIES: Experiment = Experiment {
    name: "summaries",
    title: "Poor summaries inflate the cloud (Table 3)",
    plan: by_summaries,
};

fn by_summaries(size: Size) -> Plan {
    let protocol = Protocol::new(size);
    let setup = format!(
        "Gaussian at d = 3, with noise of some sd added to the mean, or with its norm alone; {protocol}."
    );
    let mut plan = Plan::new(size.pick(5, 2), setup);
    for (name, spoilage) in [
        ("mean", Spoilage::Noise(0.0)),
        ("norm", Spoilage::Norm),
        ("sd 0.5", Spoilage::Noise(0.5)),
        ("sd 2", Spoilage::Noise(2.0)),
        ("sd 5", Spoilage::Noise(5.0)),
    ] {
        for variant in [NORMAL, CAUCHY] {
            plan.case(variant, name, move |trial| {
                let subject = Subject::get(Kind::Gaussian, 3)?;
                let mean = subject.problem.observed();
                let observed = match spoilage {
                    Spoilage::Noise(_) => mean,
                    Spoilage::Norm => &[math::sqrt(linalg::dot(mean, mean))],
                };
                let settings = protocol.settings(variant, trial.seed());
                let last = subject.run_model(
                    Spoilt(&subject.problem, spoilage),
                    observed,
                    settings,
                    |_| (),
                )?;
                trial.record(OVERSCALE, subject.overscale(&last.sample));
                Ok(())
            });
        }
        let ratio = cell(OVERSCALE, NORMAL, name) / cell(OVERSCALE, CAUCHY, name);
        plan.claims.push(Claim::alike(
            format!("{name}: overscale, Normal over Cauchy"),
            ratio,
        ));
    }
    let at = |name| cell(OVERSCALE, NORMAL, name);
    plan.claims.extend([
        Claim::about("Overscale with the sufficient mean", at("mean"), 2.4),
        Claim::times(
            "Overscale with the norm over that with the mean",
            at("norm") / at("mean"),
            15.0,
        ),
        Claim::new(
            "Overscale with noise of sd 5",
            at("sd 5"),
            "over 1600",
            1600.0..=f64::INFINITY,
        )
        .unlike(2.4),
    ]);
    plan.charts.push(Chart::dots(OVERSCALE).log().ideal(2.0));
    plan
}

#[derive(Clone, Copy)]
enum Spoilage {
    Noise(f64),
    Norm,
}

/// The Gaussian problem in three dimensions, with a worse summary.
struct Spoilt<'a>(&'a Problem, Spoilage);

impl Model<Heap, Heap> for Spoilt<'_> {
    fn simulate<const L: usize>(&mut self, batch: &mut Batch<Heap, Heap, L>) {
        let (lanes, mut mean) = (batch.lanes(), [Lanes::ZERO; 3]);
        self.0.simulate_lanes(lanes.theta, lanes.streams, &mut mean);
        match self.1 {
            Spoilage::Norm => lanes.summaries[0] = length(mean.into_iter()),
            Spoilage::Noise(sd) => {
                lanes.streams.fill_normal(lanes.summaries);
                for (summary, mean) in lanes.summaries.iter_mut().zip(mean) {
                    *summary = mean + *summary * sd;
                }
            }
        }
    }
}
