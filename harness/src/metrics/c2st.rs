//! The classifier two-sample test (C2ST) of Lopez-Paz and Oquab (2017).

use std::collections::HashMap;

use agnesi::Stream;

use super::Sample;
use super::classifier::{Example, Network};
use super::sample::shuffle;

const FOLDS: usize = 5;

/// Equally many draws from a sample and from its reference, dealt into five folds.
///
/// A score is the cross-validated accuracy of a classifier that tells the two apart: 0.5 when it
/// cannot, and 1 when it always can.
#[derive(Debug)]
pub struct C2st {
    dim: usize,
    draws: Vec<Draw>,
}

#[derive(Debug)]
struct Draw {
    standardised: Vec<f32>,
    is_reference: bool,
    fold: usize,
}

impl C2st {
    /// Resamples `count` draws from each side, and standardises them by the reference.
    ///
    /// Copies of one particle share a fold. Otherwise the classifier would score by remembering
    /// them, and uneven weights would pass for a wrong posterior.
    ///
    /// # Panics
    /// If the samples differ in dimension.
    pub fn new(sample: &Sample, reference: &Sample, count: usize) -> Self {
        assert_eq!(
            sample.dim(),
            reference.dim(),
            "the samples differ in dimension"
        );
        let mut rng = Stream::new(0);
        let scales: Vec<_> = reference.mean().into_iter().zip(reference.sd()).collect();
        let mut draws = Vec::with_capacity(2 * count);
        for (side, is_reference) in [(sample, false), (reference, true)] {
            let mut rows = side.resample(count, &mut rng);
            shuffle(&mut rows, &mut rng);
            let mut folds = HashMap::new();
            for row in rows {
                let next = folds.len() % FOLDS;
                let bits: Vec<u64> = row.iter().map(|x| x.to_bits()).collect();
                let standardised = row.iter().zip(&scales).map(|(x, &(mean, sd))| {
                    (if sd > 0.0 { (x - mean) / sd } else { x - mean }) as f32
                });
                let fold = *folds.entry(bits).or_insert(next);
                draws.push(Draw {
                    standardised: standardised.collect(),
                    is_reference,
                    fold,
                });
            }
        }
        Self {
            dim: sample.dim(),
            draws,
        }
    }

    /// The score on all coordinates at once.
    pub fn joint(&self) -> f64 {
        self.mean_accuracy(vec![(0..self.dim).collect()])
    }

    /// The mean score on single coordinates.
    pub fn marginal(&self) -> f64 {
        self.mean_accuracy((0..self.dim).map(|i| vec![i]).collect())
    }

    /// The mean score on pairs of coordinates; NaN in one dimension.
    pub fn pairwise(&self) -> f64 {
        self.mean_accuracy(
            (0..self.dim)
                .flat_map(|i| (0..i).map(move |j| vec![j, i]))
                .collect(),
        )
    }

    fn mean_accuracy(&self, views: Vec<Vec<usize>>) -> f64 {
        views.iter().map(|view| self.accuracy(view)).sum::<f64>() / views.len() as f64
    }

    fn accuracy(&self, coordinates: &[usize]) -> f64 {
        let features: Vec<f32> = self
            .draws
            .iter()
            .flat_map(|draw| coordinates.iter().map(|&i| draw.standardised[i]))
            .collect();
        let examples = |fold: usize, held_out: bool| -> Vec<Example> {
            (features.chunks(coordinates.len()).zip(&self.draws))
                .filter(|(_, draw)| (draw.fold == fold) == held_out)
                .map(|(features, draw)| (features, draw.is_reference))
                .collect()
        };
        let mut rng = Stream::new(1);
        let mut right = 0;
        for fold in 0..FOLDS {
            let network = Network::train(coordinates.len(), &mut examples(fold, false), &mut rng);
            right += examples(fold, true)
                .iter()
                .filter(|(x, class)| network.classify(x) == *class)
                .count();
        }
        right as f64 / self.draws.len() as f64
    }
}
