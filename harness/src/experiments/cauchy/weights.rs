//! The Cauchy kernel's price: few parents contribute to a weight, so the weights are uneven.

use agnesi::{Stream, math, psis};

use super::subject::{CAUCHY, CAUCHY_PSIS, NORMAL, NORMAL_PSIS, Protocol, Subject, VARIANTS};
use crate::experiments::chart::Chart;
use crate::experiments::claim::{Claim, cell};
use crate::experiments::plan::{Experiment, Plan, Size};
use crate::experiments::theory::Step;
use crate::experiments::walk::standard_normal;
use crate::metrics::{Contributions, Sample};
use crate::output::text::count;
use crate::plot::Axis;
use crate::problems::Kind;

const ESS: &str = "ESS / N";
const WIDER_ESS: &str = "ESS / N at c = 8";
const CONTRIBUTORS: &str = "contributors to a weight / N";
const POOLED: &str = "ENC / N over all pairs";
const EXACT_POOLED: &str = "exact ENC / N";
const HISTOGRAM: &str = "share of particles on Funnel";

pub const WEIGHTS: Experiment = Experiment {
    name: "weights",
    title: "Uneven weights, and what Pareto smoothing does to them (Figure 4)",
    plan,
};

fn plan(size: Size) -> Plan {
    let particles = size.pick(10_000, 1000);
    let protocol = Protocol {
        min_acceptance: 0.01,
        ..Protocol::new(size)
    };
    let setup = format!(
        "Weights 1 / Σ K for {} standard normal particles from as many parents, with a kernel of c = 2 times their \
         covariance. The ENC over all pairs is simulated only where pairs are not too rare to meet. The histogram is of \
         Funnel at d = 12; {protocol}.",
        count(particles as u64),
    );
    let mut plan = Plan::new(size.pick(5, 2), setup);
    let dims = [1, 3, 6, 12, 20];
    for (plain, smoothed) in [(NORMAL, NORMAL_PSIS), (CAUCHY, CAUCHY_PSIS)] {
        for (dim, inflation, ess) in dims
            .map(|dim| (dim, 2.0, ESS))
            .into_iter()
            .chain([(12, 8.0, WIDER_ESS)])
        {
            plan.case(plain, dim, move |trial| {
                let [points, parents] = normal_clouds(particles, dim, trial.rng());
                let contributions = Contributions::new(&points, &parents, plain.kernel, inflation);
                let mut weights = contributions.weights();
                trial.record(
                    ess,
                    psis::effective_size(weights.iter().copied()) / particles as f64,
                );
                psis::smooth(&mut weights, &mut vec![0.0; 2 * particles])?;
                trial.record_for(
                    ess,
                    smoothed,
                    psis::effective_size(weights) / particles as f64,
                );
                if ess == ESS {
                    trial.record(
                        CONTRIBUTORS,
                        contributions.mean_contributors() / particles as f64,
                    );
                }
                Ok(())
            });
        }
    }
    for variant in VARIANTS {
        plan.case(variant, "", move |trial| {
            let last = Subject::get(Kind::Funnel, 12)?
                .run(protocol.settings(variant, trial.seed()))?
                .sample;
            let count = protocol.particles as f64;
            for bin in -8..=8 {
                let [low, middle, high] =
                    [-0.5, 0.0, 0.5].map(|at| math::powf(10.0, (f64::from(bin) + at) / 4.0));
                let inside = last
                    .iter()
                    .filter(|(_, weight)| (low..high).contains(&(weight * count)))
                    .count();
                trial.record_at(HISTOGRAM, format!("{middle:.3}"), inside as f64 / count);
            }
            Ok(())
        });
    }
    plan.replicates = 32;
    for (law, variant) in Step::BOTH.into_iter().zip([NORMAL, CAUCHY]) {
        for dim in dims {
            let exact = law.contributing_share(2.0, dim);
            plan.exact(EXACT_POOLED, law, dim, exact);
            if exact > 0.01 {
                plan.case(law, dim, move |trial| {
                    let [points, parents] = normal_clouds(particles / 2, dim, trial.rng());
                    trial.record(
                        POOLED,
                        Contributions::new(&points, &parents, variant.kernel, 2.0).pooled_share(),
                    );
                    Ok(())
                });
            }
        }
    }
    for (variant, measure, dim, published) in [
        (NORMAL, ESS, 20, 0.06),
        (NORMAL_PSIS, ESS, 20, 0.40),
        (CAUCHY, ESS, 20, 0.02),
        (CAUCHY_PSIS, ESS, 20, 0.18),
        (CAUCHY_PSIS, ESS, 12, 0.27),
        (CAUCHY_PSIS, WIDER_ESS, 12, 0.52),
    ] {
        plan.claims.push(Claim::about(
            format!("{variant}, d = {dim}: {measure}"),
            cell(measure, variant, dim),
            published,
        ));
    }
    let fewer = cell(CONTRIBUTORS, NORMAL, 12) / cell(CONTRIBUTORS, CAUCHY, 12);
    plan.claims.extend([
        Claim::new(
            "Contributors at d = 12, Normal over Cauchy",
            fewer,
            "above 1",
            1.0..=f64::INFINITY,
        ),
        Claim::agrees(POOLED, EXACT_POOLED),
    ]);
    plan.charts.extend([
        Chart::lines(HISTOGRAM, Axis::log("weight × N")),
        Chart::lines(POOLED, Axis::whole("d"))
            .log()
            .beside(EXACT_POOLED),
        Chart::lines(CONTRIBUTORS, Axis::whole("d")).log(),
        Chart::lines(ESS, Axis::whole("d")).log(),
    ]);
    plan
}

fn normal_clouds(count: usize, dim: usize, mut rng: Stream) -> [Sample; 2] {
    [(); 2].map(|()| Sample::new(dim, standard_normal(count * dim, &mut rng).0))
}
