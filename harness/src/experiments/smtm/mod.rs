//! Wang and Yang, arXiv 2505.12487, on Stereographic Multi-Try Metropolis (SMTM), as a tutorial
//! summary presents it.

pub(super) mod applications;
pub(super) mod chains;

use agnesi::mcmc::{Balance, Method, Settings};

/// The samplers that are compared, with `tries` for those that take several.
fn samplers(tries: u32) -> [(&'static str, Settings<f64>); 6] {
    let of = |method, tries| {
        Settings::new()
            .method(method)
            .tries(tries)
            .balance(Balance::Global)
    };
    [
        ("RWM", of(Method::Rwm, 1)),
        ("MTM", of(Method::Mtm, tries)),
        ("SPS", of(Method::Smtm, 1)),
        ("SMTM", of(Method::Smtm, tries)),
        ("SMTM-LB", of(Method::Smtm, tries).balance(Balance::Local)),
        ("auto", Settings::new()),
    ]
}

const SAMPLER_KEY: &str = "MTM and SMTM are globally balanced, SMTM-LB is locally balanced, SPS is SMTM with one try, \
    and auto is agnesi's own default.";
