//! One entry of a model file's `[parameters]` table.

use std::collections::BTreeMap;

use agnesi::prior::Marginal;
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Deserializer, de};
use toml::{Spanned, Value};

use super::{Lines, excerpt};
use crate::output::check_names;

/// The keys of one parameter, each with its place in the file.
pub(super) struct Entry(BTreeMap<String, Spanned<Value>>);

impl<'de> Deserialize<'de> for Entry {
    /// Shows what to write, where serde would only say that it "expected a map".
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BTreeMap::deserialize(deserializer).map(Self).map_err(|_| {
            de::Error::custom(
                "expected a prior, such as { prior = \"normal\", mean = 0, sd = 1 } or \
                 { prior = \"fixed\", value = 0.5 }",
            )
        })
    }
}

type Build = fn(&[f64]) -> Result<Marginal<f64>, agnesi::Error>;

/// Each prior's name, its keys, and how to build it from their values.
const PRIORS: [(&str, &[&str], Build); 12] = [
    ("uniform", &["low", "high"], |x| {
        Marginal::uniform(x[0], x[1])
    }),
    ("log-uniform", &["low", "high"], |x| {
        Marginal::log_uniform(x[0], x[1])
    }),
    ("integer-uniform", &["low", "high"], |x| {
        Marginal::integer_uniform(x[0], x[1])
    }),
    ("normal", &["mean", "sd"], |x| Marginal::normal(x[0], x[1])),
    ("log-normal", &["log_mean", "log_sd"], |x| {
        Marginal::log_normal(x[0], x[1])
    }),
    ("exponential", &["rate"], |x| Marginal::exponential(x[0])),
    ("gamma", &["shape", "rate"], |x| Marginal::gamma(x[0], x[1])),
    ("beta", &["a", "b"], |x| Marginal::beta(x[0], x[1])),
    ("student-t", &["df", "location", "scale"], |x| {
        Marginal::student_t(x[0], x[1], x[2])
    }),
    ("half-cauchy", &["scale"], |x| Marginal::half_cauchy(x[0])),
    ("fixed", &["value"], |x| Marginal::fixed(x[0])),
    ("flat", &[], |_| Ok(Marginal::flat())),
];

/// A named parameter with its prior.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Its name, which starts with a letter and is safe in a CSV header, a page and a command.
    pub name: String,
    /// Its prior.
    pub prior: Marginal<f64>,
    /// Where `mcmc` should start it. The prior has a positive density there.
    pub start: Option<f64>,
    /// The prior in one fixed spelling, such as `normal(0, 2)`.
    pub description: String,
}

impl Parameter {
    pub(super) fn new(name: &Spanned<String>, Entry(entry): &Entry, lines: Lines) -> Result<Self> {
        let place = |offset| {
            format!(
                "{}: parameter {}",
                lines.at(offset),
                excerpt(name.get_ref())
            )
        };
        let here = || place(name.span().start);
        check_name(name.get_ref()).with_context(here)?;
        let (family, keys, build) = find_prior(entry.get("prior").map(Spanned::get_ref))
            .with_context(|| {
                entry
                    .get("prior")
                    .map_or_else(here, |x| place(x.span().start))
            })?;

        let mut numbers = BTreeMap::new();
        for (key, value) in entry.iter().filter(|(key, _)| *key != "prior") {
            let number = match key == "start" || keys.contains(&key.as_str()) {
                true => {
                    number(value.get_ref()).with_context(|| format!("`{key}` must be a number"))
                }
                false => Err(anyhow!(
                    "unknown key {}; {}",
                    excerpt(key),
                    usage(family, keys)
                )),
            };
            numbers.insert(
                key.as_str(),
                number.with_context(|| place(value.span().start))?,
            );
        }
        let argument = |key: &&str| {
            let missing = || format!("{}: `{key}` is missing; {}", here(), usage(family, keys));
            numbers.get(key).copied().with_context(missing)
        };
        let arguments: Vec<f64> = keys.iter().map(argument).collect::<Result<_>>()?;
        let prior = build(&arguments).with_context(here)?;
        let start = numbers.get("start").copied();
        if let Some(start) = start.filter(|&x| !(x.is_finite() && prior.ln_density(x).is_finite()))
        {
            bail!("{}: the prior has no density at start = {start}", here());
        }
        let arguments: Vec<String> = arguments.iter().map(f64::to_string).collect();
        Ok(Self {
            name: name.get_ref().clone(),
            prior,
            start,
            description: format!("{family}({})", arguments.join(", ")),
        })
    }
}

fn check_name(name: &str) -> Result<()> {
    let allowed = |c: char| c.is_alphanumeric() || "_.-[]".contains(c);
    ensure!(
        name.starts_with(char::is_alphabetic) && name.chars().all(allowed) && name.len() <= 64,
        "a name must start with a letter, hold only letters, digits and _ . - [ ], and be at most \
         64 bytes long"
    );
    ensure!(
        name != "seed",
        "this name is taken by the request's seed; choose another"
    );
    check_names(&[name.to_owned()])
}

fn find_prior(name: Option<&Value>) -> Result<(&'static str, &'static [&'static str], Build)> {
    let known = PRIORS.map(|(family, ..)| family).join(", ");
    let name = name.and_then(Value::as_str);
    let name = name.with_context(|| format!("it needs a `prior`, in quotes: one of {known}"))?;
    let prior = PRIORS.into_iter().find(|(family, ..)| *family == name);
    prior.with_context(|| format!("unknown prior {}; choose from {known}", excerpt(name)))
}

fn number(value: &Value) -> Option<f64> {
    value
        .as_float()
        .or(value.as_integer().map(|whole| whole as f64))
}

fn usage(family: &str, keys: &[&str]) -> String {
    match keys {
        [] => format!("a {family} prior takes no arguments"),
        keys => format!("the {family} prior takes {}", keys.join(", ")),
    }
}
