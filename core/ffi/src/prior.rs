//! Priors as plain structs.

use agnesi::Real;
use agnesi::prior::{Independent, Marginal};
use duplicate::duplicate_item;
use strum::FromRepr;

use crate::List;
use crate::status::*;

/// The family of a prior, with its arguments in order.
#[repr(u32)]
#[derive(FromRepr)]
pub enum agnesi_family {
    /// low, high
    AgnesiUniform = 1,
    /// low, high
    AgnesiLogUniform,
    /// low, high, both included
    AgnesiIntegerUniform,
    /// mean, sd
    AgnesiNormal,
    /// the mean and sd of the logarithm
    AgnesiLogNormal,
    /// rate
    AgnesiExponential,
    /// shape, rate
    AgnesiGamma,
    /// a, b
    AgnesiBeta,
    /// degrees of freedom, location, scale
    AgnesiStudentT,
    /// scale
    AgnesiHalfCauchy,
    /// value
    AgnesiFixed,
    /// No arguments. It is improper, and for MCMC only.
    AgnesiFlat,
}

/// The prior of one parameter, such as `{AGNESI_NORMAL, {0, 2}}`.
#[duplicate_item(CPrior T; [agnesi_prior_f32] [f32]; [agnesi_prior_f64] [f64])]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CPrior {
    /// An agnesi_family.
    pub family: u32,
    pub arguments: [T; 3],
}

pub type Priors<T> = Independent<List<Marginal<T>>>;

/// The joint prior of `(family, arguments)` pairs.
pub fn joint<T: Real>(priors: impl Iterator<Item = (u32, [T; 3])>) -> Outcome<Priors<T>> {
    let mut marginals = List::new();
    for (family, arguments) in priors {
        let marginal = marginal(family, arguments).ok_or(AgnesiBadPrior)?;
        marginals.push(marginal).map_err(|_| AgnesiOverCapacity)?;
    }
    Ok(Independent::new(marginals))
}

fn marginal<T: Real>(family: u32, [a, b, c]: [T; 3]) -> Option<Marginal<T>> {
    use agnesi_family::*;
    let marginal = match agnesi_family::from_repr(family)? {
        AgnesiUniform => Marginal::uniform(a, b),
        AgnesiLogUniform => Marginal::log_uniform(a, b),
        AgnesiIntegerUniform => Marginal::integer_uniform(a, b),
        AgnesiNormal => Marginal::normal(a, b),
        AgnesiLogNormal => Marginal::log_normal(a, b),
        AgnesiExponential => Marginal::exponential(a),
        AgnesiGamma => Marginal::gamma(a, b),
        AgnesiBeta => Marginal::beta(a, b),
        AgnesiStudentT => Marginal::student_t(a, b, c),
        AgnesiHalfCauchy => Marginal::half_cauchy(a),
        AgnesiFixed => Marginal::fixed(a),
        AgnesiFlat => Ok(Marginal::flat()),
    };
    marginal.ok()
}
