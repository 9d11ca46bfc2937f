"""Runs emcee on a target described as JSON on standard input.

Writes float64 numbers to standard output: the processor seconds of burn-in and of sampling, then
the draws, walker by walker.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import emcee
import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Array = NDArray[np.float64]


def density(target: dict[str, Any]) -> Callable[[Array], Any]:
    """The log density of every row of an array at once, which is emcee's fastest mode."""
    if target["name"] == "correlated-t":
        whitening, offset = np.array(target["whitening"]), np.array(target["offset"])
        nu, dim = target["nu"], target["dim"]
        return lambda x: -0.5 * (nu + dim) * np.log1p(((x @ whitening.T - offset) ** 2).sum(1) / nu)
    if target["name"] == "robust-regression":
        predictors, responses = np.array(target["predictors"]), np.array(target["responses"])

        def regression(x: Array) -> Any:
            ln_nu, ln_variance, beta = x[:, 0], x[:, 1], x[:, 2:]
            nu = np.exp(ln_nu)
            squares = (responses - beta @ predictors) ** 2 * np.exp(-ln_nu - ln_variance)[:, None]
            each = gammaln((nu + 1) / 2) - gammaln(nu / 2) - (ln_nu + ln_variance) / 2
            prior = ln_nu - nu / 10 - ln_variance - np.exp(-ln_variance) - (beta**2).sum(1) / 200
            return len(responses) * each - (nu + 1) / 2 * np.log1p(squares).sum(1) + prior

        return regression
    simple: dict[str, Callable[[Array], Any]] = {
        "gaussian": lambda x: -0.5 * (x**2).sum(1),
        "product-t": lambda x: -0.5 * (target["nu"] + 1) * np.log1p(x**2 / target["nu"]).sum(1),
        "skewed": lambda x: (2 * x - np.exp(x)).sum(1),
        "banana": lambda x: (-0.5 * x[:, ::2] ** 2 - 2 * (x[:, 1::2] - x[:, ::2] ** 2) ** 2).sum(1),
    }
    return simple[target["name"]]


def main() -> None:
    target = json.load(sys.stdin)
    walkers, dim, steps = target["walkers"], target["dim"], target["steps"]
    np.random.seed(target["seed"])
    np.seterr(all="ignore")
    # Differential evolution mixes better than the default stretch move at these dimensions.
    sampler = emcee.EnsembleSampler(
        walkers, dim, density(target), moves=emcee.moves.DEMove(), vectorize=True
    )
    began = time.process_time()
    state = sampler.run_mcmc(np.random.uniform(-2, 2, (walkers, dim)), steps, store=False)
    burnt_in = time.process_time()
    sampler.run_mcmc(state, steps // target["thin"], thin_by=target["thin"])
    seconds = np.array([burnt_in - began, time.process_time() - burnt_in])
    sys.stdout.buffer.write(seconds.tobytes() + sampler.get_chain().swapaxes(0, 1).tobytes())


if __name__ == "__main__":
    main()
