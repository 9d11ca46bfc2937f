//! Rank-normalised split R-hat and effective sample sizes (Vehtari, Gelman, Simpson, Carpenter and
//! Bürkner 2021), computed as ArviZ computes them.

use core::f64::consts::LN_10;

use super::autocovariance::Autocovariance;
use super::ranks::{self, Entry};
use crate::numbers::memory::{rows, rows_mut, take};
use crate::{Error, Real, math};

/// How well some chains have explored one quantity. All NaN if any draw is not finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diagnostics {
    /// Near 1 if the halves of all chains agree in location and in scale. NaN for a constant.
    pub rhat: f64,
    /// The effective sample size of the ranks.
    pub ess_bulk: f64,
    /// The smaller effective sample size of the 5% and 95% quantiles.
    pub ess_tail: f64,
    /// The Monte Carlo standard error of the mean.
    pub mcse_mean: f64,
}

impl Diagnostics {
    /// The smaller of the two effective sample sizes.
    pub fn ess(&self) -> f64 {
        self.ess_bulk.at_most(self.ess_tail)
    }
}

/// Diagnoses any number of quantities from chains of one length, each in O(n log n) at worst.
///
/// ```
/// use agnesi::{Stream, diagnostics::Diagnoser};
///
/// let mut draws = [0.0; 4 * 500];
/// Stream::new(1).fill_normal(&mut draws);
/// let mut memory = vec![0.0; Diagnoser::memory_len(4, 500)];
/// let diagnostics = Diagnoser::new(4, 500, &mut memory)?.diagnose(&draws)?;
/// assert!(diagnostics.rhat < 1.01 && diagnostics.ess() > 1500.0);
/// # Ok::<(), agnesi::Error>(())
/// ```
#[derive(Debug)]
pub struct Diagnoser<'m> {
    chains: usize,
    draws: usize,
    scores: &'m mut [f64],
    sorted: &'m mut [Entry],
    spare: &'m mut [Entry],
    /// The halves of the chains, one after another.
    series: &'m mut [f64],
    transforms: &'m mut [f64],
}

impl<'m> Diagnoser<'m> {
    /// The fewest draws in a chain.
    pub const MIN_DRAWS: usize = 4;

    /// How many numbers `chains` chains of `draws` draws each need.
    pub const fn memory_len(chains: usize, draws: usize) -> usize {
        6 * chains * draws + Autocovariance::memory_len(draws / 2)
    }

    /// Prepares for `chains` chains of `draws` draws each.
    pub fn new(chains: usize, draws: usize, mut memory: &'m mut [f64]) -> Result<Self, Error> {
        let most = (usize::MAX / 32 / chains.max(1)) as u64;
        Error::require_count("chains", chains as u64, 1, u64::MAX)?;
        Error::require_count(
            "draws in a chain",
            draws as u64,
            Self::MIN_DRAWS as u64,
            most,
        )?;
        let (given, needed) = (memory.len(), Self::memory_len(chains, draws));
        if given < needed {
            return Err(Error::Memory { given, needed });
        }
        let count = chains * (draws / 2 * 2);
        let scores = take(&mut memory, count);
        ranks::tabulate(scores);
        Ok(Self {
            chains,
            draws,
            scores,
            sorted: take(&mut memory, 2 * count).as_chunks_mut().0,
            spare: take(&mut memory, 2 * count).as_chunks_mut().0,
            series: take(&mut memory, count),
            transforms: memory,
        })
    }

    /// `values` holds one chain after another. A chain of odd length loses its middle draw.
    pub fn diagnose<T: Real>(&mut self, values: &[T]) -> Result<Diagnostics, Error> {
        let is_whole = values.len() == self.chains * self.draws;
        Error::require(
            is_whole,
            "the number of values",
            "the chains times the draws",
        )?;
        if !values.iter().all(|value| value.is_finite()) {
            let nan = f64::NAN;
            return Ok(Diagnostics {
                rhat: nan,
                ess_bulk: nan,
                ess_tail: nan,
                mcse_mean: nan,
            });
        }
        let (draws, half) = (self.draws, self.draws / 2);
        let halves = rows(values, draws).flat_map(move |chain| {
            let second = chain.get(draws - half..).unwrap_or_default();
            chain.iter().take(half).chain(second)
        });
        for (place, (entry, value)) in self.sorted.iter_mut().zip(halves.clone()).enumerate() {
            *entry = [value.to_f64(), place as f64];
        }
        ranks::sort(self.sorted, self.spare);

        ranks::normalise(self.sorted, self.scores, self.series);
        let bulk = Variances::centre(self.series, half);
        let ess_bulk = self.effective_size(bulk);
        ranks::fold(self.sorted, self.spare);
        ranks::normalise(self.spare, self.scores, self.series);
        let rhat = bulk
            .rhat()
            .at_least(Variances::centre(self.series, half).rhat());

        let of = |this: &mut Self, quantity: &dyn Fn(f64) -> f64| {
            for (slot, value) in this.series.iter_mut().zip(halves.clone()) {
                *slot = quantity(value.to_f64());
            }
            let variances = Variances::centre(this.series, half);
            (this.effective_size(variances), variances)
        };
        let [low, high] = [0.05, 0.95].map(|share| {
            let quantile = self.quantile(share);
            of(self, &|value| f64::from(value <= quantile)).0
        });
        // From the median, so that a constant has exactly no variance.
        let median = self.quantile(0.5);
        let (ess_mean, raw) = of(self, &|value| value - median);
        let mcse_mean = math::sqrt(raw.of_all / ess_mean);
        Ok(Diagnostics {
            rhat,
            ess_bulk,
            ess_tail: low.at_most(high),
            mcse_mean,
        })
    }

    /// The largest draw that is not above the interpolated quantile.
    fn quantile(&self, share: f64) -> f64 {
        let rank = share * (self.sorted.len() as f64 - 1.0);
        self.sorted
            .get(rank as usize)
            .map_or(f64::NAN, |&[value, _]| value)
    }

    /// Of the centred series, by Geyer's initial monotone sequence.
    fn effective_size(&mut self, variances: Variances) -> f64 {
        let (count, half) = (self.series.len() as f64, self.draws / 2);
        if variances.pooled == 0.0 {
            return count;
        }
        let mut autocovariance = Autocovariance::new(self.series, half, self.transforms);
        let mut correlation =
            |lag| 1.0 - (variances.within - autocovariance.at(lag)) / variances.pooled;
        let (mut even, mut odd, mut lag) = (1.0, correlation(1), 1);
        let (mut sum, mut smallest) = (0.0, f64::INFINITY);
        while lag + 3 < half && even + odd > 0.0 {
            smallest = smallest.at_most(even + odd);
            sum += smallest;
            (even, odd) = (correlation(lag + 1), correlation(lag + 2));
            lag += 2;
        }
        let last = if even > 0.0 || even + odd >= 0.0 {
            even
        } else {
            0.0
        };
        count / (2.0 * sum + last - 1.0).at_least(LN_10 / math::ln(count))
    }
}

#[derive(Clone, Copy)]
struct Variances {
    /// The mean of each series' own.
    within: f64,
    /// That, with the variance of their means.
    pooled: f64,
    /// Of all the values as one sample.
    of_all: f64,
}

impl Variances {
    /// Subtracts each series' mean from it.
    fn centre(series: &mut [f64], len: usize) -> Self {
        let (total, length) = (series.len() as f64, len as f64);
        let grand_mean = series.iter().sum::<f64>() / total;
        let (mut inside, mut between) = (0.0, 0.0);
        for series in rows_mut(series, len) {
            let mean = series.iter().sum::<f64>() / length;
            for value in series {
                *value -= mean;
                inside += *value * *value;
            }
            between += (mean - grand_mean) * (mean - grand_mean);
        }
        let count = total / length;
        Self {
            within: inside / (total - count),
            pooled: inside / total + between / (count - 1.0),
            of_all: (inside + length * between) / (total - 1.0),
        }
    }

    fn rhat(self) -> f64 {
        math::sqrt(self.pooled / self.within)
    }
}
