//! The built-in targets of `agnesi mcmc`. Each density is written once, over lanes.

mod elliptical;
mod kind;
mod regression;
mod schools;
mod shapes;

use agnesi::mcmc::{BATCH, Batch, MAX_DIM, Target};
use agnesi::prior::{Independent, Marginal};
use agnesi::{Error, Lanes, simd};
use anyhow::{Result, ensure};

pub use elliptical::{Elliptical, Portfolio};
pub use kind::Kind;
pub use regression::Regression;
pub use schools::SCHOOLS;

use crate::Heap;
use crate::output::Draws;

/// A built-in target. A reference to one is a [`Target`].
#[derive(Clone, Debug)]
pub struct Builtin {
    kind: Kind,
    dim: usize,
    nu: Option<f64>,
    density: Density,
}

#[derive(Clone, Debug)]
enum Density {
    Elliptical(Elliptical),
    Product { nu: f64 },
    Funnel,
    Banana,
    Skewed,
    TwoModes,
    Schools { centred: bool },
    Regression(Regression),
}

impl Builtin {
    /// A target with `dim` parameters and `nu` degrees of freedom, or with the usual numbers.
    pub fn new(kind: Kind, dim: Option<usize>, nu: Option<f64>) -> Result<Self> {
        let name = kind.name();
        let dims = kind.dims();
        let dim = dim.unwrap_or(if kind == Kind::TwoModes { 5 } else { 10 });
        ensure!(
            dims.start() != dims.end() || dims.contains(&dim),
            "{name} always has {} parameters",
            dims.end()
        );
        Error::require_count(
            "parameters",
            dim as u64,
            *dims.start() as u64,
            MAX_DIM as u64,
        )?;
        ensure!(
            kind != Kind::Banana || dim.is_multiple_of(2),
            "{name} is made of pairs, so its dimension must be even"
        );
        let takes_nu = matches!(kind, Kind::StudentT | Kind::CorrelatedT | Kind::ProductT);
        ensure!(
            takes_nu || nu.is_none(),
            "{name} has no degrees of freedom to set"
        );
        let nu = nu.unwrap_or(3.0);
        ensure!(nu > 0.0, "the degrees of freedom must be positive");
        let density = match kind {
            Kind::Gaussian => Density::Elliptical(Elliptical::standard(dim, f64::INFINITY)),
            Kind::ProductT if nu.is_finite() => Density::Product { nu },
            Kind::StudentT | Kind::ProductT => Density::Elliptical(Elliptical::standard(dim, nu)),
            Kind::CorrelatedT => Density::Elliptical(Elliptical::correlated(dim, nu)),
            Kind::Funnel => Density::Funnel,
            Kind::Banana => Density::Banana,
            Kind::Skewed => Density::Skewed,
            Kind::TwoModes => Density::TwoModes,
            Kind::EightSchools => Density::Schools { centred: false },
            Kind::EightSchoolsCentred => Density::Schools { centred: true },
            Kind::RobustRegression => Density::Regression(Regression::generated()),
            Kind::ValueAtRisk => Density::Elliptical(Portfolio::returns()),
        };
        Ok(Self {
            kind,
            dim,
            nu: takes_nu.then_some(nu),
            density,
        })
    }

    /// Which target this is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The number of parameters.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The degrees of freedom, if the target lets them be chosen.
    pub fn nu(&self) -> Option<f64> {
        self.nu
    }

    /// The law of a normal or multivariate t target.
    pub fn elliptical(&self) -> Option<&Elliptical> {
        match &self.density {
            Density::Elliptical(law) => Some(law),
            _ => None,
        }
    }

    /// The parameters' names.
    pub fn names(&self) -> Vec<String> {
        let (leading, rest): (&[&str], _) = match self.kind {
            Kind::Funnel => (&["v"], "x"),
            Kind::EightSchools => (&["mu", "tau"], "z"),
            Kind::EightSchoolsCentred => (&["mu", "tau"], "theta"),
            Kind::RobustRegression => (&["log_nu", "log_sigma2"], "beta"),
            Kind::ValueAtRisk => (&[], "return"),
            _ => (&[], "x"),
        };
        let leading = leading.iter().map(|&name| name.to_owned());
        leading
            .chain((1..).map(|number| format!("{rest}[{number}]")))
            .take(self.dim)
            .collect()
    }

    /// Gives the parameters' domains and starts. The target's density already holds any prior.
    pub fn support(&self) -> Independent<Heap<Marginal<f64>>> {
        let mut marginals = vec![Marginal::flat(); self.dim];
        if let Density::Schools { .. } = self.density {
            marginals[1] =
                Marginal::half_cauchy(schools::TAU_SCALE).expect("the scale is positive");
        }
        Independent::new(Heap(marginals))
    }

    /// What the target is run for, in a sentence, where that is not one of its parameters.
    pub fn finding(&self, draws: &Draws) -> Option<String> {
        (self.kind == Kind::ValueAtRisk).then(|| {
            format!(
                "The portfolio's 99% value at risk is {:.5} from the draws, and {:.5} in closed form.",
                Portfolio::value_at_risk(draws.rows()),
                Portfolio::exact_value_at_risk(),
            )
        })
    }

    /// The log density at one point, up to a constant.
    pub fn ln_density_at(&self, point: &[f64]) -> f64 {
        self.in_lanes::<1>(point.as_chunks().0).get(0)
    }

    #[inline(always)]
    fn in_lanes<const L: usize>(&self, x: &[[f64; L]]) -> Lanes<f64, L> {
        match &self.density {
            Density::Elliptical(law) => law.ln_density(x),
            Density::Product { nu } => shapes::product(x, *nu),
            Density::Funnel => shapes::funnel(x),
            Density::Banana => shapes::banana(x),
            Density::Skewed => shapes::skewed(x),
            Density::TwoModes => shapes::two_modes(x),
            Density::Schools { centred } => schools::ln_density(x, *centred),
            Density::Regression(data) => data.ln_density(x),
        }
    }
}

impl Target<Heap> for &Builtin {
    fn ln_density(&mut self, point: &Heap) -> f64 {
        self.ln_density_at(point)
    }

    fn evaluate(&mut self, batch: &mut Batch<'_, Heap>) {
        if batch.len() == 1 {
            let ln_density = self.ln_density_at(batch.point(0));
            batch.set(0, ln_density);
        } else {
            let ln_densities = simd::run(
                #[inline(always)]
                || self.in_lanes::<BATCH>(batch.rows()),
            );
            batch.set_all(ln_densities.0);
        }
    }
}

#[inline(always)]
fn sum_of_squares<const L: usize>(x: &[[f64; L]]) -> Lanes<f64, L> {
    let mut sum = Lanes::ZERO;
    for &x in x {
        sum += Lanes(x) * Lanes(x);
    }
    sum
}

#[inline(always)]
fn dot<const L: usize>(coefficients: &[f64], x: &[[f64; L]]) -> Lanes<f64, L> {
    let mut sum = Lanes::ZERO;
    for (&coefficient, &x) in coefficients.iter().zip(x) {
        sum += Lanes(x) * coefficient;
    }
    sum
}
