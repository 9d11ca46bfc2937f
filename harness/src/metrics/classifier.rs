//! A small neural classifier: two hidden layers of rectified units, trained by Adam on log loss.

use std::array;

use agnesi::linalg::{add_scaled, dot};
use agnesi::{Stream, math, simd};

use super::sample::shuffle;

const WIDTH: usize = 32;
const BATCH: usize = 32;
const EPOCHS: usize = 30;
const LEARNING_RATE: f32 = 0.003;

/// One number for each unit of a layer.
type Units = [f32; WIDTH];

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
        let (mut gradient, mut moments) = (zero.clone(), [zero.clone(), zero.clone()]);
        let mut forgotten = [1.0; 2];
        for _ in 0..EPOCHS {
            shuffle(examples, rng);
            for batch in examples.chunks(BATCH) {
                gradient.clone_from(&zero);
                simd::run(
                    #[inline(always)]
                    || {
                        network.add_gradient(batch, &mut gradient);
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
        let row = [0.0; WIDTH];
        Self {
            first: vec![row; dim],
            second: [row; WIDTH],
            output: row,
            biases: [row; 2],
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
        let first = product(features, &self.first, self.biases[0]);
        let first = where_active(&first, first);
        let second = product(&first, &self.second, self.biases[1]);
        let second = where_active(&second, second);
        (first, second, dot(&second, &self.output) + self.output_bias)
    }

    #[inline(always)]
    fn add_gradient(&self, batch: &[Example], gradient: &mut Self) {
        // With a transposed copy the backward pass also runs along rows, and so in vectors.
        let transposed: [Units; WIDTH] = array::from_fn(|j| array::from_fn(|i| self.second[i][j]));
        for &(features, class) in batch {
            let (first, second, ln_odds) = self.forward(features);
            let error = 1.0 / (1.0 + math::exp(-ln_odds)) - f32::from(class);
            let at_second = where_active(&second, product(&[error], &[self.output], [0.0; WIDTH]));
            let at_first = where_active(&first, product(&at_second, &transposed, [0.0; WIDTH]));

            gradient.output_bias += error;
            add_scaled(&mut gradient.output, error, &second);
            add_scaled(&mut gradient.biases[1], 1.0, &at_second);
            add_scaled(&mut gradient.biases[0], 1.0, &at_first);
            for (row, &input) in gradient.second.iter_mut().zip(&first) {
                add_scaled(row, input, &at_second);
            }
            for (row, &input) in gradient.first.iter_mut().zip(features) {
                add_scaled(row, input, &at_first);
            }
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
fn product(inputs: &[f32], rows: &[Units], mut start: Units) -> Units {
    for (&input, row) in inputs.iter().zip(rows) {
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
