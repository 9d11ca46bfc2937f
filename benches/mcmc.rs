//! The default MCMC's draws and warm-up, and the diagnostics.

use std::hint::black_box;

use agnesi::diagnostics::Diagnoser;
use agnesi::mcmc::{self, BATCH, Batch, Chain, Method, Settings, Target};
use agnesi::{Lanes, Point, Real, Stream, simd};
use agnesi_harness::Heap;
use agnesi_harness::targets::{Builtin, Kind};
use criterion::{Criterion, criterion_group, criterion_main};

const TARGETS: [(Kind, usize); 6] = [
    (Kind::Gaussian, 2),
    (Kind::CorrelatedT, 10),
    (Kind::CorrelatedT, 50),
    (Kind::ProductT, 50),
    (Kind::Funnel, 10),
    (Kind::RobustRegression, 10),
];

/// An autoregressive series with logistic steps: a target that the default was not developed on.
#[derive(Clone, Copy)]
struct Series;

impl Series {
    #[inline(always)]
    fn in_lanes<T: Real, const L: usize>(x: &[[T; L]]) -> Lanes<T, L> {
        let (mut sum, mut last) = (Lanes::ZERO, Lanes::ZERO);
        for &x in x {
            let fall = -(Lanes(x) - last * T::of(0.8)).abs();
            sum += fall - fall.exp().ln_1p() * T::of(2.0);
            last = Lanes(x);
        }
        sum
    }
}

impl<T: Real, const D: usize> Target<[T; D]> for Series {
    fn ln_density(&mut self, point: &[T; D]) -> T {
        Self::in_lanes::<T, 1>(point.as_chunks().0).get(0)
    }

    fn evaluate(&mut self, batch: &mut Batch<'_, [T; D]>) {
        let ln_densities = simd::run(
            #[inline(always)]
            || Self::in_lanes::<T, BATCH>(batch.rows()),
        );
        batch.set_all(ln_densities.0);
    }
}

fn warm<'m, P: Point>(
    start: &P,
    mut target: impl Target<P>,
    settings: Settings<P::Real>,
    memory: &'m mut [P::Real],
) -> Chain<'m, P> {
    let mut chain = Chain::new(start.clone(), settings, memory).expect("the set-up is valid");
    chain.draw(&mut target).expect("the start has a density");
    chain
}

fn time<P: Point>(
    criterion: &mut Criterion,
    name: &str,
    start: P,
    mut target: impl Target<P> + Copy,
) {
    let dim = start.as_ref().len();
    let mut memory = vec![Real::ZERO; mcmc::memory_len(dim, 1)];
    let mut group = criterion.benchmark_group(format!("{name}/f{}/{dim}", P::Real::BITS));
    group.sample_size(10).bench_function("warm-up", |bencher| {
        bencher.iter(|| warm(&start, target, Settings::new(), &mut memory).report());
    });
    for (name, settings) in [
        ("draw", Settings::new()),
        (
            "smtm step, 5 tries",
            Settings::new().method(Method::Smtm).tries(5),
        ),
    ] {
        let mut chain = warm(&start, target, settings, &mut memory);
        group.bench_function(name, |bencher| {
            bencher.iter(|| chain.draw(&mut target).map(|draw| draw.ln_density));
        });
    }
    let mut chain = warm(&start, target, Settings::new(), &mut memory);
    group.bench_function("draw from a closure", |bencher| {
        bencher.iter(|| {
            chain
                .draw(&mut |x: &P| target.ln_density(x))
                .map(|draw| draw.ln_density)
        });
    });
}

fn built_in(criterion: &mut Criterion) {
    for (kind, dim) in TARGETS {
        let target = Builtin::new(kind, Some(dim), None).expect("the dimension is valid");
        time(criterion, kind.name(), Heap(vec![1.0; dim]), &target);
    }
}

fn series<T: Real>(criterion: &mut Criterion) {
    time(criterion, "series", [T::ONE; 2], Series);
    time(criterion, "series", [T::ONE; 12], Series);
    time(criterion, "series", [T::ONE; 50], Series);
}

fn diagnostics(criterion: &mut Criterion) {
    let (chains, draws) = (4, 100_000);
    let mut memory = vec![0.0; Diagnoser::memory_len(chains, draws)];
    let mut diagnoser = Diagnoser::new(chains, draws, &mut memory).expect("the memory is enough");
    let mut group = criterion.benchmark_group("diagnose 400,000 draws");
    for (name, correlation) in [("independent", 0.0), ("barely mixing", 0.9999)] {
        let (mut stream, mut x) = (Stream::new(1), 0.0);
        let mut step = |_| {
            x = stream.normal(correlation * x, 1.0);
            x
        };
        let values: Vec<f64> = (0..chains * draws).map(&mut step).collect();
        group.sample_size(10).bench_function(name, |bencher| {
            bencher.iter(|| diagnoser.diagnose(black_box(&values)))
        });
    }
}

criterion_group!(benches, built_in, series::<f32>, series::<f64>, diagnostics);
criterion_main!(benches);
