//! Two small problems whose posteriors are far from normal. Each observes one point in the plane.

use std::f64::consts::FRAC_1_SQRT_2;

use agnesi::{Key, Lanes, Stream, Streams};
use anyhow::{Context, Result};

use super::data::Data;
use super::recipe::{Definition, Recipe, Shape, Simulator, numbered};

pub(super) const TWO_MOONS: Recipe = Recipe {
    name: "two-moons",
    description: "a posterior of two thin crescents",
    shape: Shape::Fixed,
    least_dim: 2,
    budget: 2_000_000,
    generate: |_, _| Data::generate(2, 1, |_| 0.0),
    define: |_, data| define(data, 1.0, Simulator::TwoMoons),
};

pub(super) const SPIKE_AND_SLAB: Recipe = Recipe {
    name: "spike-and-slab",
    description: "a narrow peak on a wide base",
    define: |_, data| define(data, 10.0, Simulator::SpikeAndSlab),
    ..TWO_MOONS
};

fn define(data: &Data, bound: f64, simulator: Simulator) -> Result<Definition> {
    let point: [f64; 2] = *data
        .values
        .as_array()
        .context("the data must be two numbers")?;
    Ok(Definition {
        parameters: numbered("theta", [[-bound, bound]; 2]).collect(),
        summaries: numbered("x", point).collect(),
        simulator,
    })
}

/// A point near the right half of a circle of radius 0.1 around (0.25, 0).
#[inline(always)]
fn crescent<const L: usize>(rng: &mut Streams<L>) -> [Lanes<f64, L>; 2] {
    let ([x, y], [z, _]) = (rng.normal_pair::<f64>(), rng.normal_pair::<f64>());
    let stretch = (z * 0.01 + 0.1) / (x * x + y * y).sqrt();
    [x.abs() * stretch + 0.25, y * stretch]
}

#[inline(always)]
pub(super) fn two_moons<const L: usize>(
    theta: &[Lanes<f64, L>],
    rng: &mut Streams<L>,
    point: &mut [Lanes<f64, L>],
) {
    let [x, y] = crescent(rng);
    point[0] = x - (theta[0] + theta[1]).abs() * FRAC_1_SQRT_2;
    point[1] = y + (theta[1] - theta[0]) * FRAC_1_SQRT_2;
}

/// Draws the noise and solves for θ, which keeps volumes.
pub(super) fn invert_two_moons(point: &[f64], rng: &mut Stream) -> Option<Vec<f64>> {
    let [x, y] = in_one_lane(rng, crescent);
    let (size, difference) = (x - point[0], point[1] - y);
    let sum = size.copysign(rng.uniform(-1.0, 1.0));
    (size >= 0.0).then(|| {
        vec![
            (sum - difference) * FRAC_1_SQRT_2,
            (sum + difference) * FRAC_1_SQRT_2,
        ]
    })
}

/// A normal point whose standard deviation is 1 or 0.1, with equal chance.
#[inline(always)]
fn mixed_noise<const L: usize>(rng: &mut Streams<L>) -> [Lanes<f64, L>; 2] {
    let sd = rng.unit::<f64>().map(|u| if u < 0.5 { 1.0 } else { 0.1 });
    let [x, y] = rng.normal_pair::<f64>();
    [x * sd, y * sd]
}

#[inline(always)]
pub(super) fn spike_and_slab<const L: usize>(
    theta: &[Lanes<f64, L>],
    rng: &mut Streams<L>,
    point: &mut [Lanes<f64, L>],
) {
    let [x, y] = mixed_noise(rng);
    point.copy_from_slice(&[theta[0] + x, theta[1] + y]);
}

pub(super) fn invert_spike_and_slab(point: &[f64], rng: &mut Stream) -> Vec<f64> {
    let [x, y] = in_one_lane(rng, mixed_noise);
    vec![point[0] - x, point[1] - y]
}

fn in_one_lane(rng: &mut Stream, noise: fn(&mut Streams<1>) -> [Lanes<f64, 1>; 2]) -> [f64; 2] {
    noise(&mut Streams::new(Key::new(rng.word()), 0)).map(|lanes| lanes.get(0))
}
