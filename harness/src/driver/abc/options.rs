//! The options of an ABC run, and the defaults and sizes that follow from them.

use agnesi::abc::{self, Classic, Distance, Kernel, Settings};
use anyhow::{Result, ensure};

use super::study::Shape;
use crate::driver::Run;
use crate::driver::memory::check_memory;
use crate::driver::run::lower_case;

/// The budget of a model whose cost is not known.
pub const DEFAULT_BUDGET: u64 = 10_000;
/// The number of equally weighted draws.
pub const DEFAULT_DRAWS: usize = 4000;

/// The population of the published protocol.
const CLASSIC_PARTICLES: u64 = 4000;
/// A classic run needs about this many simulations for each particle to get anywhere.
const CLASSIC_COST: u64 = 50;

/// Whether the draws come from a likelihood fitted to the simulations, or from the particles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Refine {
    /// Refine when the run's own checks support it
    Auto,
    /// Always refine
    On,
    /// Draw from the particles
    Off,
}

/// The options of `agnesi abc`, with the same defaults.
#[derive(Clone, Debug)]
pub struct AbcOptions {
    /// The published method and its options, in place of the default method.
    pub classic: Option<Classic<'static, f64>>,
    /// The size of the population. By default it follows from the budget.
    pub particles: Option<usize>,
    /// The most simulations to make.
    pub budget: u64,
    /// The tolerance to go down to, and no further.
    pub tolerance: Option<f64>,
    /// By default Euclidean if there is a tolerance, and otherwise learnt.
    pub distance: Option<Distance>,
    /// The acceptance rate at which to stop. By default, the method's own.
    pub min_acceptance: Option<f64>,
    /// By default off for the classic method, and otherwise automatic.
    pub refine: Option<Refine>,
    /// The number of equally weighted draws.
    pub draws: usize,
}

impl Default for AbcOptions {
    fn default() -> Self {
        Self {
            classic: None,
            particles: None,
            budget: DEFAULT_BUDGET,
            tolerance: None,
            distance: None,
            min_acceptance: None,
            refine: None,
            draws: DEFAULT_DRAWS,
        }
    }
}

impl AbcOptions {
    /// The defaults, with this budget.
    pub fn with_budget(budget: u64) -> Self {
        Self {
            budget,
            ..Self::default()
        }
    }

    pub(super) fn method(&self) -> &'static str {
        if self.classic.is_some() {
            "classic"
        } else {
            "auto"
        }
    }

    pub(super) fn refine(&self) -> Refine {
        self.refine.unwrap_or(if self.classic.is_some() {
            Refine::Off
        } else {
            Refine::Auto
        })
    }

    pub(super) fn has_tolerance(&self) -> bool {
        self.tolerance.is_some() || self.classic.is_some_and(|it| !it.tolerances.is_empty())
    }

    fn distance(&self) -> Distance {
        self.distance.unwrap_or(if self.has_tolerance() {
            Distance::Euclidean
        } else {
            Distance::Learnt
        })
    }

    pub(super) fn particles(&self, shape: Shape) -> usize {
        let automatic = abc::particles_for(self.budget, shape.free);
        let affordable = (self.budget / CLASSIC_COST)
            .max(10 * shape.free as u64)
            .min(CLASSIC_PARTICLES);
        let classic = automatic.min(affordable.max(100) as usize);
        self.particles.unwrap_or(if self.classic.is_some() {
            classic
        } else {
            automatic
        })
    }

    pub(super) fn settings(&self, particles: usize, own_distance: bool) -> Settings<'static, f64> {
        let mut settings = match self.classic {
            Some(classic) => Settings::classic(particles, classic),
            None => Settings::new(particles),
        };
        if !own_distance {
            settings = settings.distance(self.distance());
        }
        if let Some(tolerance) = self.tolerance {
            settings = settings.tolerance(tolerance);
        }
        if let Some(rate) = self.min_acceptance {
            settings = settings.min_acceptance(rate);
        }
        settings.budget(self.budget)
    }

    /// Whether anything would read a table of recent simulations.
    fn keeps_table(&self) -> bool {
        self.distance() == Distance::Learnt || self.refine() != Refine::Off
    }

    /// The length of that table.
    pub(super) fn table_len(&self, shape: Shape) -> usize {
        if !self.keeps_table() {
            return 0;
        }
        abc::table_len(shape.table_rows(), shape.free, shape.summaries)
    }

    /// Refuses what cannot run, before any memory is taken.
    pub(super) fn check(&self, shape: Shape) -> Result<()> {
        let Shape {
            parameters,
            free,
            summaries,
        } = shape;
        ensure!(
            free > 0,
            "every parameter is fixed, so there is nothing to infer"
        );
        ensure!(self.draws > 0, "there must be at least one draw");
        let settings = self.settings(self.particles(shape), false);
        settings.check(free, summaries)?;
        let population = settings.memory_len(free, summaries) as f64;
        check_memory(population + self.table_len(shape) as f64, "the particles")?;
        check_memory(self.draws as f64 * (2 * parameters + 1) as f64, "the draws")
    }

    /// Records the options in `run`.
    pub(super) fn describe(&self, mut run: Run, own_distance: bool) -> Run {
        run = run.identify("method", self.method());
        if let Some(Classic {
            kernel,
            inflation,
            quantile,
            tolerances,
            psis,
        }) = self.classic
        {
            let kernel = match kernel {
                Kernel::StudentT(degrees) => format!("student-t({degrees})"),
                named => lower_case(named),
            };
            run = run
                .identify("kernel", kernel)
                .identify("inflation", inflation);
            run = run.identify("Pareto smoothing", if psis { "on" } else { "off" });
            run = match tolerances {
                [] => run.identify("tolerance quantile", quantile),
                list => run.identify("list of tolerances", format!("{list:?}")),
            };
        }
        for (name, value) in [
            ("tolerance floor", self.tolerance),
            ("minimum acceptance", self.min_acceptance),
        ] {
            if let Some(value) = value {
                run = run.identify(name, value);
            }
        }
        let distance = if own_distance {
            "custom".to_owned()
        } else {
            lower_case(self.distance())
        };
        // Refinement only reads the table, so a run that kept one can be finished either way.
        let table = if self.keeps_table() {
            "kept"
        } else {
            "not kept"
        };
        run.identify("distance", distance)
            .identify("simulations for --refine", table)
            .show("refinement", lower_case(self.refine()))
            .show("budget", self.budget)
    }
}
