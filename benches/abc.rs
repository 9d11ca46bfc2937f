//! The kernels of ABC-SMC and whole generations, under each instruction set that this computer has.
//!
//! All are for the Gaussian problem with 12 parameters and 4000 particles, in `f64`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use agnesi::abc::{self, Abc, Classic, Kernel, Model, Settings, Task};
use agnesi::checkpoint::{self, Checkpoint};
use agnesi::prior::Uniform;
use agnesi::simd::{self, InstructionSet};
use agnesi::{Key, LANES, Lanes, Stream, Streams, psis};
use criterion::{
    BatchSize, Bencher, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};

const DIM: usize = 12;
const PARTICLES: usize = 4000;
/// Far enough in for most proposals to fall inside the prior.
const GENERATION: u64 = 20;
const NOISE_SD: f64 = std::f64::consts::SQRT_2 / 10.0;

type Point = [f64; DIM];
type Sampler<'m> = Abc<'m, Uniform<Point>, Point>;

#[derive(Clone, Copy)]
struct LaneModel;

impl Model<Point, Point> for LaneModel {
    fn simulate<const L: usize>(&mut self, batch: &mut abc::Batch<Point, Point, L>) {
        let lanes = batch.lanes();
        lanes.streams.fill_normal(lanes.summaries);
        simd::run(
            #[inline(always)]
            || {
                for (summary, &theta) in lanes.summaries.iter_mut().zip(lanes.theta) {
                    *summary = theta + *summary * NOISE_SD;
                }
            },
        );
    }
}

fn plain_closure(theta: &Point, rng: &mut Stream) -> Point {
    theta.map(|t| rng.normal(t, NOISE_SD))
}

fn filling_closure(theta: &Point, rng: &mut Stream) -> Point {
    let mut noise = [0.0; DIM];
    rng.fill_normal(&mut noise);
    std::array::from_fn(|i| theta[i] + NOISE_SD * noise[i])
}

fn classic(kernel: Kernel<f64>) -> Settings<'static, f64> {
    Settings::classic(
        PARTICLES,
        Classic {
            kernel,
            ..Classic::default()
        },
    )
}

fn memory() -> Vec<f64> {
    vec![0.0; abc::memory_len(PARTICLES, DIM, DIM)]
}

fn start<'m>(settings: Settings<'m, f64>, memory: &'m mut [f64]) -> Sampler<'m> {
    let prior = Uniform::new([-10.0; DIM], [10.0; DIM]).unwrap();
    Abc::new(prior, [0.0; DIM], settings.budget(1_000_000_000), memory).unwrap()
}

/// A run saved just before [`GENERATION`], so that the generation can be repeated.
struct Saved {
    settings: Settings<'static, f64>,
    bytes: Vec<u8>,
    simulations: usize,
}

impl Saved {
    fn new(settings: Settings<'static, f64>) -> Self {
        let (mut memory, mut bytes) = (memory(), Vec::new());
        let mut abc = start(settings, &mut memory);
        finish(&mut abc, GENERATION - 1, LaneModel);
        let sink = |piece: &[u8]| {
            bytes.extend(piece);
            Ok(())
        };
        checkpoint::write(b"", &abc, sink).unwrap();
        finish(&mut abc, GENERATION, LaneModel);
        Self {
            settings,
            bytes,
            simulations: abc.generation().unwrap().simulations as usize,
        }
    }

    fn open<'m>(&self, memory: &'m mut [f64]) -> Sampler<'m> {
        let mut abc = start(self.settings, memory);
        Checkpoint::open(&self.bytes)
            .unwrap()
            .restore(&mut abc)
            .unwrap();
        abc
    }
}

fn finish(abc: &mut Sampler, generation: u64, mut model: impl Model<Point, Point>) {
    let mut batch = abc.round().batch::<LANES>();
    while abc.generation().is_none_or(|last| last.index < generation) {
        assert_eq!(abc.advance(&mut model, &mut batch, u32::MAX), Ok(None));
    }
}

/// Measures `routine`, which handles `elements` things, once for each instruction set.
fn each_set(
    criterion: &mut Criterion,
    name: &str,
    elements: usize,
    mut routine: impl FnMut(&mut Bencher),
) {
    let mut group = criterion.benchmark_group(name);
    group
        .throughput(Throughput::Elements(elements as u64))
        .sampling_mode(SamplingMode::Flat);
    for set in InstructionSet::ALL {
        simd::limit(set);
        if simd::current() == set {
            group.bench_function(format!("{set:?}"), &mut routine);
        }
    }
}

fn kernels(criterion: &mut Criterion) {
    each_set(criterion, "normal draws", DIM * LANES, |bencher| {
        let mut streams = Streams::<LANES>::new(Key::new(1), 0);
        let mut values = [Lanes::<f64, LANES>::ZERO; DIM];
        bencher.iter(|| streams.fill_normal(black_box(&mut values)));
    });
    for (name, kernel) in [("Cauchy", Kernel::Cauchy), ("Normal", Kernel::Normal)] {
        let mut memory = memory();
        let saved = Saved::new(classic(kernel));
        let mut abc = saved.open(&mut memory);
        let mut batch = abc.round().batch::<LANES>();
        each_set(
            criterion,
            &format!("{name} proposals"),
            PARTICLES,
            |bencher| {
                let Ok(Task::Simulate { round, ledger }) = abc.next_task() else {
                    unreachable!("a generation starts with simulations")
                };
                bencher.iter(|| {
                    let mut numbers =
                        ledger.pending().start..ledger.pending().start + PARTICLES as u64;
                    while !numbers.is_empty() {
                        round.ask(&mut numbers, black_box(&mut batch));
                    }
                });
            },
        );
        each_set(
            criterion,
            &format!("{name} weights, per pair"),
            PARTICLES * PARTICLES,
            |bencher| {
                bencher.iter_custom(|count| (0..count).map(|_| time_weights(&saved)).sum());
            },
        );
    }
    let mut rng = Stream::new(1);
    let weights: Vec<f64> = (0..PARTICLES)
        .map(|_| rng.unit::<f64>().powf(-0.5))
        .collect();
    let mut scratch = vec![0.0; 2 * PARTICLES];
    criterion.bench_function("Pareto smoothing", |bencher| {
        let smooth = |weights: &mut Vec<f64>| psis::smooth(weights, &mut scratch).unwrap();
        bencher.iter_batched_ref(|| weights.clone(), smooth, BatchSize::SmallInput);
    });
}

/// The time to weigh the particles of generation [`GENERATION`].
fn time_weights(saved: &Saved) -> Duration {
    let mut memory = memory();
    let mut abc = saved.open(&mut memory);
    let mut batch = abc.round().batch::<LANES>();

    loop {
        if let Ok(Task::Weigh { round, particles }) = abc.next_task() {
            let started = Instant::now();
            round.weigh(particles, &mut batch);
            return started.elapsed();
        }
        assert_eq!(abc.advance(&mut LaneModel, &mut batch, u32::MAX), Ok(None));
    }
}

/// The time of generation [`GENERATION`], from fitting its proposal to its last weight.
fn time_generation(saved: &Saved, model: impl Model<Point, Point>) -> Duration {
    let mut memory = memory();
    let mut abc = saved.open(&mut memory);
    let started = Instant::now();
    finish(&mut abc, GENERATION, model);
    started.elapsed()
}

fn each_model(
    criterion: &mut Criterion,
    name: &str,
    saved: &Saved,
    model: impl Model<Point, Point> + Copy,
) {
    each_set(criterion, name, saved.simulations, |bencher| {
        bencher.iter_custom(|count| (0..count).map(|_| time_generation(saved, model)).sum());
    });
}

fn generations(criterion: &mut Criterion) {
    for (name, settings) in [
        ("classic", classic(Kernel::Cauchy)),
        ("default", Settings::new(PARTICLES)),
    ] {
        let (saved, name) = (Saved::new(settings), |model| {
            format!("{name} generation, {model}")
        });
        each_model(criterion, &name("lane model"), &saved, LaneModel);
        each_model(criterion, &name("plain closure"), &saved, plain_closure);
        each_model(
            criterion,
            &name("closure with fill_normal"),
            &saved,
            filling_closure,
        );
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = kernels, generations
}
criterion_main!(benches);
