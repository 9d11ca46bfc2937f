"""pyABC on one core, with its database in memory and a prior that bypasses SciPy.

Its kernel is Normal with its own default bandwidth. It ends only between generations, so it
overshoots the budget; every simulation is counted.
"""

import logging
import time

import numpy as np
import pyabc
from problem import NOISE_SD, PRIOR_EDGE, Array, Run


class Box(pyabc.DistributionBase):
    """The uniform prior, without the cost of a SciPy call for each coordinate."""

    def __init__(self, dim: int) -> None:
        self.names = [f"theta_{i}" for i in range(dim)]

    def rvs(self) -> object:
        values = np.random.uniform(-PRIOR_EDGE, PRIOR_EDGE, len(self.names))
        return pyabc.Parameter(dict(zip(self.names, values, strict=True)))

    def pdf(self, theta: dict[str, float]) -> float:
        return float(all(abs(theta[name]) <= PRIOR_EDGE for name in self.names))


def run(dim: int, n: int, budget: int, seed: int) -> Run:
    logging.getLogger("ABC").setLevel(logging.ERROR)
    np.random.seed(seed)
    prior = Box(dim)

    def simulate(theta: dict[str, float]) -> dict[str, Array]:
        return {"mean": np.random.normal([theta[name] for name in prior.names], NOISE_SD)}

    def distance(simulated: dict[str, Array], observed: dict[str, Array]) -> float:
        return float(np.linalg.norm(simulated["mean"] - observed["mean"]))

    sampler = pyabc.ABCSMC(
        simulate,
        prior,
        distance,
        population_size=n,
        eps=pyabc.MedianEpsilon(),
        sampler=pyabc.SingleCoreSampler(),
    )
    sampler.new("sqlite://", {"mean": np.zeros(dim)}).stores_sum_stats = False
    started = time.process_time()
    history = sampler.run(max_total_nr_simulations=budget)
    seconds = time.process_time() - started
    theta, weights = history.get_distribution()
    return Run(history.total_nr_simulations, seconds, theta.to_numpy(), weights)
