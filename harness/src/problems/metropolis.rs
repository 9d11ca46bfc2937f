//! Random-walk Metropolis for references, kept apart from the samplers that it is used to judge.

use agnesi::{Stream, linalg, math};

pub(super) struct Walk<F> {
    state: Vec<f64>,
    ln_density: F,
    /// The Cholesky factor of the posterior covariance, as far as it is known.
    pub factor: Vec<f64>,
}

impl<F: FnMut(&[f64]) -> f64> Walk<F> {
    pub fn new(state: Vec<f64>, ln_density: F) -> Self {
        let factor = (0..state.len())
            .flat_map(|row| [vec![0.0; row], vec![0.01]].concat())
            .collect();
        Self {
            state,
            ln_density,
            factor,
        }
    }

    pub fn advance(&mut self, steps: usize, rng: &mut Stream) -> Vec<f64> {
        // The valley bends, so no one step length suits all of it.
        const SHORTENINGS: [f64; 4] = [1.0, 0.5, 0.25, 0.1];
        let length = 2.38 / math::sqrt(self.state.len() as f64);
        let mut current = (self.ln_density)(&self.state);
        let mut proposal = self.state.clone();
        for _ in 0..steps {
            rng.fill_normal(&mut proposal);
            linalg::multiply(&self.factor, &mut proposal);
            linalg::scale(
                &mut proposal,
                length * SHORTENINGS[rng.index(SHORTENINGS.len())],
            );
            linalg::add_scaled(&mut proposal, 1.0, &self.state);
            let proposed = (self.ln_density)(&proposal);
            if current - proposed < rng.exponential(1.0) {
                std::mem::swap(&mut self.state, &mut proposal);
                current = proposed;
            }
        }
        self.state.clone()
    }
}
