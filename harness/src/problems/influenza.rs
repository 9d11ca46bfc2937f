//! A Markov SIR epidemic, fitted to the 1978 outbreak at an English boarding school.

use agnesi::{Lanes, Streams};
use anyhow::{Result, bail};

use super::data::{Data, is_count};
use super::recipe::{Definition, Recipe, Shape, Simulator, numbered};

const BOYS: f64 = 763.0;

/// Boys in bed on days 1 to 14 (British Medical Journal, 1978, 1:587).
const IN_BED: [u16; 14] = [3, 8, 26, 76, 225, 298, 258, 233, 189, 128, 68, 29, 14, 4];

pub(super) const RECIPE: Recipe = Recipe {
    name: "influenza",
    description: "a stochastic SIR epidemic, fitted to a boarding school's outbreak of 1978",
    shape: Shape::Fixed,
    least_dim: 2,
    budget: 500_000,
    generate: |_, _| Data {
        columns: 1,
        values: IN_BED.map(f64::from).to_vec(),
    },
    define: |_, data| define(data),
};

fn define(data: &Data) -> Result<Definition> {
    if let Some(culprit) = data.first_failing(|value| is_count(value, BOYS)) {
        bail!("{culprit}, which is not a count from 0 to {BOYS}");
    }
    Ok(Definition {
        parameters: vec![("beta".into(), [0.0, 5.0]), ("gamma".into(), [0.0, 2.0])],
        summaries: numbered("day", data.values.iter().copied()).collect(),
        simulator: Simulator::Influenza,
    })
}

/// Gillespie's exact algorithm. Every lane takes one event a step, each on its own clock.
#[inline(always)]
pub(super) fn simulate<const L: usize>(
    theta: &[Lanes<f64, L>],
    rng: &mut Streams<L>,
    in_bed: &mut [Lanes<f64, L>],
) {
    let (contact, recovery) = (theta[0] / BOYS, theta[1]);
    let (mut susceptible, mut infected) = (Lanes::splat(BOYS - 1.0), Lanes::splat(1.0));
    let (mut time, mut next_day) = (Lanes([0.0; L]), Lanes([1.0; L]));
    let last_day = in_bed.len() as f64;
    let mut running = L;
    // Each boy falls ill and recovers at most once.
    for _ in 0..2 * BOYS as usize {
        let infection = contact * susceptible;
        let either = infection + recovery;
        // With nobody ill the wait is infinite, which fills in the remaining days.
        time -= rng.unit().ln() / (either * infected);
        let days = time.0.iter().zip(&next_day.0);
        if days.fold(false, |any, (time, day)| any | (time >= day)) {
            for (lane, day) in next_day.0.iter_mut().enumerate() {
                while time.get(lane) >= *day {
                    in_bed[*day as usize - 1].set(lane, infected.get(lane));
                    running -= usize::from(*day == last_day);
                    // No time is ever past a NaN, so a finished lane is left alone.
                    *day = if *day == last_day {
                        f64::NAN
                    } else {
                        *day + 1.0
                    };
                }
            }
            if running == 0 {
                return;
            }
        }
        let falls_ill =
            (rng.unit() * either).zip_map(infection, |draw, rate| f64::from(draw < rate));
        susceptible -= falls_ill;
        infected += falls_ill * 2.0 - 1.0;
    }
}
