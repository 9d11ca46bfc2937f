"""The speed baseline: `classic` with the Cauchy kernel, in carefully vectorised NumPy.

Proposals are drawn in large batches, and the mixture density is one matrix product for each
cache-sized block.
"""

import time

import numpy as np
from problem import NOISE_SD, PRIOR_EDGE, Array, Run

KERNEL_SCALE = 2.0
LARGEST_BATCH = 8192


def distances(theta: Array, rng: np.random.Generator) -> Array:
    summary = theta + NOISE_SD * rng.standard_normal(theta.shape)
    distance: Array = np.sqrt(np.einsum("ij,ij->i", summary, summary))
    return distance


def mixture_density(children: Array, parents: Array, weights: Array) -> Array:
    """Unnormalised Cauchy mixture density; both point sets are already whitened."""
    n, dim = parents.shape
    # Padded so that left @ right = 1 + |child - parent|^2.
    left = np.column_stack([children, 1 + (children**2).sum(1), np.ones(n)])
    right = np.vstack([-2 * parents.T, np.ones(n), (parents**2).sum(1)])
    density = np.empty(n)
    rows = max(8, 65536 // n)
    for start in range(0, n, rows):
        block = left[start : start + rows] @ right
        np.log(block, out=block)
        block *= -(dim + 1) / 2
        density[start : start + rows] = np.exp(block, out=block) @ weights
    return density


def run(dim: int, n: int, budget: int, seed: int) -> Run:
    started = time.process_time()
    rng = np.random.default_rng(seed)
    theta = rng.uniform(-PRIOR_EDGE, PRIOR_EDGE, (n, dim))
    distance, weights = distances(theta, rng), np.full(n, 1 / n)
    simulations, yield_rate = n, 0.5
    while True:
        tolerance = np.median(distance)
        mean = weights @ theta
        centred = theta - mean
        covariance = (centred.T * weights) @ centred
        factor = np.linalg.cholesky(KERNEL_SCALE * covariance)
        kept_theta, kept_distance, accepted, proposed = [], [], 0, 0
        while accepted < n:
            if simulations >= budget:
                return Run(simulations, time.process_time() - started, theta, weights)
            size = min(
                int((n - accepted) / yield_rate * 1.05) + 16, LARGEST_BATCH, budget - simulations
            )
            step = (
                rng.standard_normal((size, dim)) @ factor.T / np.abs(rng.standard_normal((size, 1)))
            )
            ancestors = np.repeat(np.arange(n), rng.multinomial(size, weights))
            proposal = theta[rng.permutation(ancestors)] + step
            proposal = proposal[(np.abs(proposal) <= PRIOR_EDGE).all(1)]
            proposal_distance = distances(proposal, rng)
            close = proposal_distance <= tolerance
            kept_theta.append(proposal[close])
            kept_distance.append(proposal_distance[close])
            simulations += len(proposal)
            proposed += size
            accepted += int(close.sum())
            yield_rate = (accepted + 1) / (proposed + 1)
        theta, distance = np.concatenate(kept_theta)[:n], np.concatenate(kept_distance)[:n]
        whiten = np.linalg.inv(factor).T
        weights = 1 / mixture_density((theta - mean) @ whiten, centred @ whiten, weights)
        weights /= weights.sum()
