//! Whole ABC runs from Rust at small and large sizes, in both precisions, as a closure and in lanes.
//!
//! The model is none of the test problems: a normal prior, seen through `asinh` with normal noise.

use std::time::Instant;

use agnesi::abc::{Abc, Batch, Classic, Model, Settings};
use agnesi::prior::{Independent, Marginal};
use agnesi::{Real, Stream, math, simd};

const NOISE_SD: f64 = 0.3;
const SIMULATIONS_PER_PARTICLE: u64 = 50;

fn closure<T: Real, const D: usize>(theta: &[T; D], rng: &mut Stream) -> [T; D] {
    theta.map(|t| rng.normal(math::asinh(t), T::of(NOISE_SD)))
}

struct InLanes;

impl<T: Real, const D: usize> Model<[T; D], [T; D]> for InLanes {
    fn simulate<const L: usize>(&mut self, batch: &mut Batch<[T; D], [T; D], L>) {
        let lanes = batch.lanes();
        lanes.streams.fill_normal(lanes.summaries);
        simd::run(
            #[inline(always)]
            || {
                for (summary, theta) in lanes.summaries.iter_mut().zip(lanes.theta) {
                    *summary = theta.asinh() + *summary * T::of(NOISE_SD);
                }
            },
        );
    }
}

/// The best of as many runs as fit in a fifth of a second, in nanoseconds for each simulation.
fn time<T: Real, const D: usize, M: Model<[T; D], [T; D]>>(
    settings: Settings<T>,
    model: impl Fn() -> M,
) -> f64 {
    let prior = Independent::new([Marginal::normal(T::ZERO, T::ONE).unwrap(); D]);
    let mut memory = vec![T::ZERO; settings.memory_len(D, D)];
    let (began, mut best) = (Instant::now(), f64::INFINITY);
    while began.elapsed().as_secs_f64() < 0.2 {
        let started = Instant::now();
        let mut abc = Abc::new(prior, [T::of(0.5); D], settings, &mut memory).unwrap();
        abc.run(model()).unwrap();
        best = best.min(1e9 * started.elapsed().as_secs_f64() / abc.totals().simulations as f64);
    }
    best
}

fn cell<T: Real, const D: usize>(settings: Settings<T>, particles: usize) -> String {
    let settings = settings.budget(SIMULATIONS_PER_PARTICLE * particles as u64);
    format!(
        "{:.0} / {:.0}",
        time::<T, D, _>(settings, || InLanes),
        time(settings, || closure::<T, D>)
    )
}

fn cells<T: Real, const D: usize>(particles: usize) -> String {
    let methods = [
        Settings::new(particles),
        Settings::classic(particles, Classic::default()),
    ];
    methods
        .map(|settings| cell::<T, D>(settings, particles))
        .join(" | ")
}

fn rows<const D: usize>() {
    for particles in [128, 4000, 40_000] {
        println!(
            "| {D} | {particles} | {} | {} |",
            cells::<f64, D>(particles),
            cells::<f32, D>(particles)
        );
    }
}

fn main() {
    println!("Nanoseconds for each simulation: in lanes / as a closure.\n");
    println!("| d | N | auto, f64 | classic, f64 | auto, f32 | classic, f32 |");
    println!("|---|---|---|---|---|---|");
    rows::<2>();
    rows::<12>();
    rows::<50>();
}
