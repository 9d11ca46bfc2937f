"""The Gaussian problem: the mean of 50 standard normal vectors, observed to be zero."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import wasserstein_distance

Array = NDArray[np.float64]

OBSERVATIONS = 50
NOISE_SD: float = OBSERVATIONS**-0.5
PRIOR_EDGE = 10.0


@dataclass(frozen=True)
class Run:
    """What a sampler gave, and what it cost."""

    simulations: int
    cpu_seconds: float
    theta: Array
    weights: Array

    def sliced_wasserstein(self) -> float:
        """The mean distance to 4000 exact posterior draws, along 1000 random directions."""
        rng = np.random.default_rng(0)
        dim = self.theta.shape[1]
        exact = NOISE_SD * rng.standard_normal((4000, dim))
        directions = rng.standard_normal((1000, dim))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        slices = [wasserstein_distance(self.theta @ u, exact @ u, self.weights) for u in directions]
        return float(np.mean(slices))
