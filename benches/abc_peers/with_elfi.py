"""ELFI's SMC sampler, with a vectorised simulator and large batches.

Its kernel is Normal with twice the weighted variances. It ends only between generations, so it
overshoots the budget; every simulation is counted.
"""

import time

import elfi
import numpy as np
from problem import NOISE_SD, PRIOR_EDGE, Array, Run


def simulate(*theta: Array, batch_size: int, random_state: np.random.RandomState) -> Array:
    return np.column_stack(theta) + NOISE_SD * random_state.standard_normal(
        (batch_size, len(theta))
    )


def run(dim: int, n: int, budget: int, seed: int) -> Run:
    model = elfi.ElfiModel()
    priors = [
        elfi.Prior("uniform", -PRIOR_EDGE, 2 * PRIOR_EDGE, model=model, name=f"theta_{i}")
        for i in range(dim)
    ]
    simulator = elfi.Simulator(simulate, *priors, observed=np.zeros((1, dim)), name="mean")
    distance = elfi.Distance("euclidean", simulator, name="distance")
    sampler = elfi.SMC(distance, batch_size=10_000, seed=seed)
    started = time.process_time()
    result = sampler.sample(n, quantiles=[0.5], bar=False)
    while result.n_sim < budget:
        result = sampler.sample(n, quantiles=[0.5], bar=False)
    return Run(result.n_sim, time.process_time() - started, result.samples_array, result.weights)
