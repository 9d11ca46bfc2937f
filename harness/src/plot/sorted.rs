//! What a figure needs to know about a set of values.

/// The finite values of a sample, in order.
#[derive(Clone, Debug)]
pub struct Sorted(Vec<f64>);

/// A value this many central spans beyond the central span is left off a figure.
const REACH: f64 = 0.75;

impl FromIterator<f64> for Sorted {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|v| v.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }
}

impl Sorted {
    /// The values, from the least.
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    /// The value nearest to a quantile; NaN for an empty sample.
    pub fn quantile(&self, level: f64) -> f64 {
        let index = (level * self.0.len().saturating_sub(1) as f64).round() as usize;
        self.0.get(index).copied().unwrap_or(f64::NAN)
    }

    /// How many values are less than `limit`.
    pub fn count_below(&self, limit: f64) -> usize {
        self.0.partition_point(|&v| v < limit)
    }

    /// How many values are at most `limit`.
    pub fn count_up_to(&self, limit: f64) -> usize {
        self.0.partition_point(|&v| v <= limit)
    }

    /// The range worth drawing: the central 95% and whatever lies near it.
    ///
    /// That is the whole of a light-tailed sample, while no far draw can flatten the picture.
    pub fn bulk(&self) -> (f64, f64) {
        let (low, high) = (self.quantile(0.025), self.quantile(0.975));
        let reach = REACH * (high - low);
        match self.0[self.count_below(low - reach)..self.count_up_to(high + reach)] {
            [] => (low, high),
            [only] => (only, only),
            [first, .., last] => (first, last),
        }
    }

    /// How many values [`bulk`](Self::bulk) leaves out.
    pub fn count_outside_bulk(&self) -> usize {
        let (low, high) = self.bulk();
        self.0.len() - (self.count_up_to(high) - self.count_below(low))
    }

    /// Whether every value is a whole number.
    pub fn is_whole(&self) -> bool {
        self.0.iter().all(|v| v.fract() == 0.0)
    }

    /// The outline of a histogram of the bulk, whose area is the bulk's share of the sample.
    pub fn histogram(&self) -> Vec<(f64, f64)> {
        let (mut low, mut high) = self.bulk();
        // Resampled particles repeat, and their copies add no detail.
        let distinct = self.0.chunk_by(|a, b| a == b).count();
        let evidence = if self.is_whole() {
            self.0.len()
        } else {
            distinct
        };
        let mut bins = (2.5 * (evidence as f64).cbrt()).clamp(5.0, 40.0).floor();
        if low == high {
            let half = if self.is_whole() {
                0.5
            } else {
                1e-3 * low.abs()
            };
            (low, high, bins) = (low - half, high + half, 1.0);
        } else if self.is_whole() {
            // Bins that hold unequal numbers of integers would draw a comb.
            let span = high - low + 1.0;
            let width = (span / bins).ceil();
            bins = (span / width).ceil();
            (low, high) = (low - 0.5, low - 0.5 + bins * width);
        }
        let (bins, width) = (bins as usize, (high - low) / bins);
        let mut outline = vec![(low, 0.0)];
        let mut before = self.count_below(low);
        for bin in 1..=bins {
            let left = low + (bin - 1) as f64 * width;
            let right = if bin == bins {
                high
            } else {
                low + bin as f64 * width
            };
            let through = self.count_up_to(right);
            let density = through.saturating_sub(before) as f64 / (self.0.len() as f64 * width);
            outline.extend([(left, density), (right, density)]);
            before = through;
        }
        outline.push((high, 0.0));
        outline
    }
}

#[cfg(test)]
mod tests {
    use super::Sorted;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn area(outline: &[(f64, f64)]) -> f64 {
        outline.windows(2).map(|p| (p[1].0 - p[0].0) * p[0].1).sum()
    }

    #[test]
    fn one_far_draw_is_left_out_and_nothing_else() {
        let sample: Sorted = (0..999).map(f64::from).chain([1e9]).collect();
        assert_eq!(sample.bulk(), (0.0, 998.0));
        assert_eq!(sample.count_outside_bulk(), 1);
    }

    #[test]
    fn evenly_spread_integers_have_a_level_histogram() {
        let sample: Sorted = (0..6000).map(|i| f64::from(i % 60)).collect();
        let outline = sample.histogram();
        for (_, density) in &outline[1..outline.len() - 1] {
            assert!((density - 1.0 / 60.0).abs() < 1e-12);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_histogram_holds_the_mass_of_the_bulk(values in prop::collection::vec(-1.5..1.5f64, 1..300)) {
            let sample: Sorted = values.iter().map(|v| v.tan()).collect();
            let share = 1.0 - sample.count_outside_bulk() as f64 / values.len() as f64;
            prop_assert!((area(&sample.histogram()) - share).abs() < 1e-9);
        }
    }
}
