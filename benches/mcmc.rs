//! The default MCMC's draws and warm-up, and the diagnostics.

use std::hint::black_box;

use agnesi::Stream;
use agnesi::diagnostics::Diagnoser;
use agnesi::mcmc::{self, Chain, Method, Settings};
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

fn warm<'m>(
    mut target: &Builtin,
    settings: Settings<f64>,
    memory: &'m mut [f64],
) -> Chain<'m, Heap> {
    let mut chain =
        Chain::new(Heap(vec![1.0; target.dim()]), settings, memory).expect("the set-up is valid");
    chain.draw(&mut target).expect("the start has a density");
    chain
}

fn samplers(criterion: &mut Criterion) {
    for (kind, dim) in TARGETS {
        let target = &Builtin::new(kind, Some(dim), None).expect("the dimension is valid");
        let mut memory = vec![0.0; mcmc::memory_len(dim, 1)];
        let mut group = criterion.benchmark_group(format!("{}/{dim}", kind.name()));
        group.sample_size(10).bench_function("warm-up", |bencher| {
            bencher.iter(|| warm(target, Settings::new(), &mut memory).report());
        });
        for (name, settings) in [
            ("draw", Settings::new()),
            (
                "smtm step, 5 tries",
                Settings::new().method(Method::Smtm).tries(5),
            ),
        ] {
            let mut chain = warm(target, settings, &mut memory);
            group.bench_function(name, |bencher| {
                bencher.iter(|| chain.draw(&mut { target }).map(|draw| draw.ln_density));
            });
        }
        let mut chain = warm(target, Settings::new(), &mut memory);
        group.bench_function("draw from a closure", |bencher| {
            bencher.iter(|| {
                chain
                    .draw(&mut |x: &Heap| target.ln_density_at(x))
                    .map(|draw| draw.ln_density)
            });
        });
    }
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

criterion_group!(benches, samplers, diagnostics);
criterion_main!(benches);
