//! `agnesi mcmc`: draws from a built-in target, or from a model file's prior and likelihood.

use std::path::PathBuf;

use agnesi::mcmc::{Balance, MAX_DIM, MAX_TEMPERATURES, MAX_TRIES, Method, Settings, Steps};
use anyhow::{Result, ensure};

use super::{
    Exit, Shared,
    list::BuiltIn,
    model_file,
    parse::{self, one_of},
};
use crate::driver::{Mcmc, OrRefuse};
use crate::external::{Posterior, Program};
use crate::targets::{Builtin, Kind};

const MAX_CHAINS: u64 = 4096;
/// The tries of `smtm` and `mtm`, as in the published comparisons.
const MULTI_TRIES: u32 = 5;
/// The draws in each chain when every one is a call of a program.
const PROGRAM_DRAWS: usize = 2500;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// A model file, or a built-in model from `agnesi list`
    model: PathBuf,

    /// The number of parameters of a built-in model [default: 10, or 5 for two-modes]
    #[arg(long, value_name = "D", value_parser = parse::count::<usize>(MAX_DIM as u64))]
    dim: Option<usize>,

    /// The degrees of freedom of student-t, correlated-t and product-t; inf gives a normal [default: 3]
    #[arg(long, value_name = "NU")]
    nu: Option<f64>,

    /// The sampler: self-tuning, stereographic multi-try, flat multi-try, or random-walk Metropolis
    #[arg(long, default_value = "auto", value_parser = one_of([Method::Auto, Method::Smtm, Method::Mtm, Method::Rwm].map(|method| (method.name(), method))))]
    method: Method,

    /// Tries in each local move, which spare workers evaluate together [default: 5 for smtm and mtm, or 1]
    #[arg(long, value_name = "N", value_parser = parse::count::<u32>(MAX_TRIES.into()))]
    tries: Option<u32>,

    /// Choose among tries by the square root of their weight (local) or by their weight (global)
    #[arg(long, default_value = "local", value_parser = one_of([("local", Balance::Local), ("global", Balance::Global)]))]
    balance: Balance,

    /// The law of the steps of mtm and rwm
    #[arg(long, default_value = "normal", value_parser = one_of([("normal", Steps::Normal), ("cauchy", Steps::Cauchy)]))]
    steps: Steps,

    /// Temperatures in each chain, for a density with several modes; try 8
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = parse::count::<u32>(MAX_TEMPERATURES.into()))]
    temperatures: u32,

    /// Where every chain starts: a value for each parameter, or one for all [default: dispersed]
    #[arg(long, value_name = "X,Y,...", value_delimiter = ',', allow_hyphen_values = true, value_parser = |text: &str| text.trim().parse::<f64>())]
    start: Option<Vec<f64>>,

    /// Independent chains
    #[arg(long, value_name = "C", default_value_t = 4, value_parser = parse::count::<usize>(MAX_CHAINS))]
    chains: usize,

    /// Draws in each chain [default: 10000, or 2500 for a model file]
    #[arg(long, value_name = "N", value_parser = parse::count::<usize>(u32::MAX.into()))]
    draws: Option<usize>,

    #[command(flatten)]
    shared: Shared,
}

pub fn run(args: Args) -> Result<Exit> {
    match args.model.to_str().and_then(Kind::from_name) {
        Some(kind) => args.built_in(kind),
        None => args.model_file(),
    }
}

impl Args {
    fn built_in(&self, kind: Kind) -> Result<Exit> {
        let target = Builtin::new(kind, self.dim, self.nu).or_refuse()?;
        let support = target.support();
        let plan = self.plan(Mcmc::new(target.names(), &support));
        self.shared.run(kind.name(), |run| {
            let mut run = run.identify("model", kind.name());
            if let Some(nu) = target.nu() {
                run = run.identify("nu", nu);
            }
            let mut started = plan.begin(run)?;
            let mut outcome = started.mcmc(&plan, || &target)?;
            outcome.verdict.notes.extend(target.finding(&outcome.draws));
            started.publish(&outcome)?;
            Ok(outcome)
        })
    }

    fn model_file(&self) -> Result<Exit> {
        let check = || {
            let file = model_file::read(&self.model, BuiltIn::mcmc(), BuiltIn::abc())?;
            ensure!(
                self.dim.is_none() && self.nu.is_none(),
                "--dim and --nu are only for built-in models"
            );
            Ok(file)
        };
        let file = check().or_refuse()?;
        let command = file.likelihood().or_refuse()?;
        let identity = file.identity(command).or_refuse()?;
        let prior = file.prior();
        let start = file
            .parameters()
            .iter()
            .map(|parameter| parameter.start)
            .collect();
        let plan = self.plan(Mcmc {
            start,
            draws: PROGRAM_DRAWS,
            ..Mcmc::new(file.names(), &prior)
        });
        self.shared.run(&self.model.to_string_lossy(), |run| {
            let run = model_file::identify(run, &identity);
            let (out, rank, seed) = (run.out.clone(), run.rank(), run.seed);
            let mut started = plan.begin(run)?;
            let program = Program::new(command, out.as_deref(), rank)?;
            let mut outcome = started.mcmc(&plan, || Posterior::new(&program, &prior, seed))?;
            outcome.verdict.warnings.extend(program.warnings()?);
            outcome.prior_draws = plan.prior_draws(seed);
            started.publish(&outcome)?;
            Ok(outcome)
        })
    }

    /// Puts the options in place of a model's defaults.
    fn plan<'a, Q>(&self, defaults: Mcmc<'a, Q>) -> Mcmc<'a, Q> {
        let is_multi_try = matches!(self.method, Method::Smtm | Method::Mtm);
        let settings = Settings::new()
            .method(self.method)
            .tries(
                self.tries
                    .unwrap_or(if is_multi_try { MULTI_TRIES } else { 1 }),
            )
            .balance(self.balance)
            .steps(self.steps)
            .temperatures(self.temperatures);
        let start = match self.start.as_deref() {
            None => defaults.start,
            Some(&[all]) => vec![Some(all); defaults.names.len()],
            Some(each) => each.iter().copied().map(Some).collect(),
        };
        Mcmc {
            settings,
            start,
            chains: self.chains,
            draws: self.draws.unwrap_or(defaults.draws),
            ..defaults
        }
    }
}
