//! `agnesi abc`: inference for a model that can be simulated.

use std::path::PathBuf;

use agnesi::abc::{Classic, Distance, Kernel, MAX_PARTICLES};
use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::{Exit, Shared, list::BuiltIn, model_file, parse};
use crate::Heap;
use crate::driver::{AbcOptions, DEFAULT_BUDGET, DEFAULT_DRAWS, OrRefuse, Refine, Study};
use crate::external::{Program, Simulator};
use crate::input;
use crate::problems::{Kind, MAX_DIM, Problem};

const MAX_DRAWS: u64 = 100_000_000;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// A model file, or a built-in model from `agnesi list`
    model: PathBuf,

    /// The dimension of a built-in model
    #[arg(long, value_name = "D", value_parser = parse::count::<usize>(MAX_DIM as u64))]
    dim: Option<usize>,

    /// A CSV file of data: summaries for a model file, raw observations for a built-in model
    #[arg(long, value_name = "FILE")]
    observed: Option<PathBuf>,

    /// The sampler [default: auto, or classic with --kernel or --psis]
    #[arg(long, value_enum)]
    method: Option<Method>,

    /// The most simulations to make [default: 1e4, or a few seconds' worth of a built-in model]
    #[arg(long, value_name = "SIMULATIONS", value_parser = parse::count::<u64>(parse::MAX_COUNT))]
    budget: Option<u64>,

    /// The size of the population [default: from the budget, at most 4000]
    #[arg(long, value_name = "N", value_parser = parse::count::<usize>(MAX_PARTICLES as u64))]
    particles: Option<usize>,

    /// Go down to this tolerance and no further
    #[arg(long, value_name = "EPS", value_parser = parse::non_negative)]
    tolerance: Option<f64>,

    /// How summaries are compared [default: learnt; euclidean with --tolerance or a built-in model]
    #[arg(long, value_enum)]
    distance: Option<input::Distance>,

    /// Stop when fewer simulations than this share are accepted [default: 1e-4 for classic, else 0]
    #[arg(long, value_name = "RATE", value_parser = parse::share)]
    min_acceptance: Option<f64>,

    /// Sharpen the posterior with a likelihood fitted to the simulations [default: auto; off for classic]
    #[arg(long, value_enum)]
    refine: Option<Refine>,

    /// The rows of draws.csv
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DRAWS, value_parser = parse::count::<usize>(MAX_DRAWS))]
    draws: usize,

    /// The law of a step [default: cauchy]
    #[arg(long, help_heading = "The classic method", value_parser = parse::one_of([("cauchy", Kernel::<f64>::Cauchy), ("normal", Kernel::Normal)]))]
    kernel: Option<Kernel<f64>>,

    /// Smooth the largest weights with a Pareto fit
    #[arg(long, help_heading = "The classic method")]
    psis: bool,

    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Keeps survivors and proposes from a fitted mixture, which needs far fewer simulations
    Auto,
    /// ABC-SMC as published
    Classic,
}

/// Fits the model.
pub fn run(args: Args) -> Result<Exit> {
    match args.model.to_str().and_then(Kind::from_name) {
        Some(kind) => built_in(&args, kind),
        None => from_file(&args),
    }
}

fn built_in(args: &Args, kind: Kind) -> Result<Exit> {
    let problem = match &args.observed {
        Some(path) => Problem::from_file(kind, args.dim, path),
        None => Problem::generated(kind, args.dim),
    };
    let problem = problem.or_refuse()?;
    let mut options = args
        .options(problem.default_budget(), Some(input::Distance::Euclidean))
        .or_refuse()?;
    // A problem's own floor is in the units of its own distance.
    if options.distance == Some(Distance::Euclidean) {
        options.tolerance = options.tolerance.or(problem.default_tolerance());
    }
    let study = Study {
        summary_names: problem.summary_names(),
        ..Study::new(
            problem.parameter_names(),
            problem.prior(),
            Heap(problem.observed().to_vec()),
        )
    };
    args.shared.run(kind.name(), |run| {
        let run = run
            .identify("model", kind.name())
            .identify("dimension", problem.dim());
        run.fingerprint_numbers("data", problem.data())
            .abc(&study, &options, &problem)
    })
}

fn from_file(args: &Args) -> Result<Exit> {
    let check = || {
        let file = model_file::read(&args.model, BuiltIn::abc(), BuiltIn::mcmc())?;
        ensure!(
            args.dim.is_none(),
            "--dim is for built-in models; a model file lists its own parameters"
        );
        Ok(file)
    };
    let file = check().or_refuse()?;
    let command = file.simulator().or_refuse()?;
    let identity = file.identity(command).or_refuse()?;
    let observed = file.observed(args.observed.as_deref()).or_refuse()?;
    let options = args.options(DEFAULT_BUDGET, file.distance()).or_refuse()?;
    let mut study = Study::new(file.names(), file.prior(), Heap(observed.values));
    if let Some(names) = file.summaries() {
        study.summary_names = names.to_vec();
    }
    args.shared.run(&args.model.to_string_lossy(), |run| {
        let run = model_file::identify(run, &identity);
        let mut started = run.start_abc(&study, &options)?;
        let program = Program::new(command, run.out.as_deref(), run.rank())?;
        let mut outcome = started.abc(&study, &options, || {
            Simulator::new(&program, study.observed.len())
        })?;
        outcome.verdict.warnings.extend(program.warnings()?);
        outcome.verdict.notes.extend(observed.assumption.clone());
        started.publish(&outcome)?;
        Ok(outcome)
    })
}

impl Args {
    /// The options as given, with the model's own `budget` and `distance` as defaults.
    fn options(&self, budget: u64, distance: Option<input::Distance>) -> Result<AbcOptions> {
        let tuned = self.kernel.is_some() || self.psis;
        ensure!(
            !(tuned && self.method == Some(Method::Auto)),
            "--kernel and --psis belong to --method classic"
        );
        let classic = Classic {
            kernel: self.kernel.unwrap_or(Kernel::Cauchy),
            psis: self.psis,
            ..Classic::default()
        };
        Ok(AbcOptions {
            classic: (tuned || self.method == Some(Method::Classic)).then_some(classic),
            particles: self.particles,
            budget: self.budget.unwrap_or(budget),
            tolerance: self.tolerance,
            distance: self.distance.or(distance).map(Distance::from),
            min_acceptance: self.min_acceptance,
            refine: self.refine,
            draws: self.draws,
        })
    }
}
