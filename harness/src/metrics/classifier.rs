//! A small neural classifier: two hidden layers of rectified units, trained by Adam on log loss.

use std::array;

use agnesi::linalg::{add_scaled, dot};
use agnesi::{Stream, math, simd};

use super::sample::shuffle;

const WIDTH: usize = 32;
const BATCH: usize = 32;
/// With 30 the network often misses a thin shell that it finds with 100.
const EPOCHS: usize = 100;
const LEARNING_RATE: f32 = 0.003;

/// One number for each unit of a layer.
type Units = [f32; WIDTH];

const ZERO: Units = [0.0; WIDTH];

/// Features and their class.
pub(super) type Example<'a> = (&'a [f32], bool);

/// The weights, or anything else of their shape: a gradient, or one of Adam's moments.
#[derive(Clone)]
pub(super) struct Network {
    /// A row of outgoing weights for each feature.
    first: Vec<Units>,
    /// A row of outgoing weights for each unit of the first layer.
    second: [Units; WIDTH],
    output: Units,
    biases: [Units; 2],
    output_bias: f32,
}

impl Network {
    /// Fits a network to examples of `dim` features each.
    pub(super) fn train(dim: usize, examples: &mut [Example], rng: &mut Stream) -> Self {
        let zero = Self::zero(dim);
        let mut network = Self::random(dim, rng);
        let (mut gradient, mut moments) = (zero.clone(), [zero.clone(), zero]);
        let mut forgotten = [1.0; 2];
        for _ in 0..EPOCHS {
            shuffle(examples, rng);
            for batch in examples.chunks(BATCH) {
                simd::run(
                    #[inline(always)]
                    || {
                        network.find_gradient(batch, &mut gradient);
                        network.adam_step(&mut gradient, &mut moments, &mut forgotten);
                    },
                );
            }
        }
        network
    }

    /// The likelier class.
    pub(super) fn classify(&self, features: &[f32]) -> bool {
        self.forward(features).2 > 0.0
    }

    fn zero(dim: usize) -> Self {
        Self {
            first: vec![ZERO; dim],
            second: [ZERO; WIDTH],
            output: ZERO,
            biases: [ZERO; 2],
            output_bias: 0.0,
        }
    }

    /// Glorot's uniform start.
    fn random(dim: usize, rng: &mut Stream) -> Self {
        let mut row = |fan: usize| -> Units {
            let bound = math::sqrt(6.0 / (fan + WIDTH) as f32);
            array::from_fn(|_| rng.uniform(-bound, bound))
        };
        Self {
            first: (0..dim).map(|_| row(dim)).collect(),
            second: array::from_fn(|_| row(WIDTH)),
            output: row(1),
            biases: [row(dim), row(WIDTH)],
            output_bias: 0.0,
        }
    }

    /// Both hidden layers, and the log odds.
    #[inline(always)]
    fn forward(&self, features: &[f32]) -> (Units, Units, f32) {
        let first = product(features.iter().copied(), &self.first, self.biases[0]);
        let first = where_active(&first, first);
        let second = product(first, &self.second, self.biases[1]);
        let second = where_active(&second, second);
        (first, second, dot(&second, &self.output) + self.output_bias)
    }

    /// The gradient of a batch's log loss, by back-propagation.
    #[inline(always)]
    fn find_gradient(&self, batch: &[Example], gradient: &mut Self) {
        // With a transposed copy the backward pass also runs along rows, and so in vectors.
        let transposed: [Units; WIDTH] = array::from_fn(|j| array::from_fn(|i| self.second[i][j]));
        let [mut first, mut second, mut at_first, mut at_second] = [[ZERO; BATCH]; 4];
        let mut errors = [0.0; BATCH];
        for (k, &(features, class)) in batch.iter().enumerate() {
            let ln_odds;
            (first[k], second[k], ln_odds) = self.forward(features);
            errors[k] = 1.0 / (1.0 + math::exp(-ln_odds)) - f32::from(class);
            at_second[k] = where_active(&second[k], product([errors[k]], &[self.output], ZERO));
            at_first[k] = where_active(&first[k], product(at_second[k], &transposed, ZERO));
        }
        let ones = || batch.iter().map(|_| 1.0);
        gradient.output_bias = errors.iter().sum();
        gradient.output = product(errors, &second, ZERO);
        gradient.biases = [
            product(ones(), &at_first, ZERO),
            product(ones(), &at_second, ZERO),
        ];
        for (i, row) in gradient.second.iter_mut().enumerate() {
            *row = product(
                first[..batch.len()].iter().map(|units| units[i]),
                &at_second,
                ZERO,
            );
        }
        for (i, row) in gradient.first.iter_mut().enumerate() {
            *row = product(
                batch.iter().map(|(features, _)| features[i]),
                &at_first,
                ZERO,
            );
        }
    }

    /// Kingma and Ba (2015). `forgotten` holds the weight that each moment still gives its start.
    #[inline(always)]
    fn adam_step(
        &mut self,
        gradient: &mut Self,
        moments: &mut [Self; 2],
        forgotten: &mut [f32; 2],
    ) {
        const DECAY: [f32; 2] = [0.9, 0.999];
        // Keeps the moments of dead units out of the subnormal range, where arithmetic is slow.
        const TINY: f32 = 1e-20;
        *forgotten = [
            forgotten[0] * DECAY[0] + TINY,
            forgotten[1] * DECAY[1] + TINY,
        ];
        let rate = LEARNING_RATE * (1.0 - forgotten[1]).sqrt() / (1.0 - forgotten[0]);
        let [means, squares] = moments;
        let moments = means.parts().into_iter().zip(squares.parts());
        for ((weights, slopes), (means, squares)) in
            self.parts().into_iter().zip(gradient.parts()).zip(moments)
        {
            for ((w, g), (m, v)) in weights
                .iter_mut()
                .zip(&*slopes)
                .zip(means.iter_mut().zip(squares))
            {
                *m = DECAY[0] * *m + (1.0 - DECAY[0]) * g + TINY;
                *v = DECAY[1] * *v + (1.0 - DECAY[1]) * g * g + TINY;
                *w -= rate * *m / (v.sqrt() + 1e-8);
            }
        }
    }

    #[inline(always)]
    fn parts(&mut self) -> [&mut [f32]; 5] {
        [
            self.first.as_flattened_mut(),
            self.second.as_flattened_mut(),
            &mut self.output,
            self.biases.as_flattened_mut(),
            std::slice::from_mut(&mut self.output_bias),
        ]
    }
}

/// `start` plus the product of a vector and a matrix.
#[inline(always)]
fn product(inputs: impl IntoIterator<Item = f32>, rows: &[Units], mut start: Units) -> Units {
    for (input, row) in inputs.into_iter().zip(rows) {
        add_scaled(&mut start, input, row);
    }
    start
}

/// `values` where the unit is positive, and zero elsewhere: the rectifier, and its derivative.
#[inline(always)]
fn where_active(units: &Units, mut values: Units) -> Units {
    for (value, &unit) in values.iter_mut().zip(units) {
        *value = if unit > 0.0 { *value } else { 0.0 };
    }
    values
}
