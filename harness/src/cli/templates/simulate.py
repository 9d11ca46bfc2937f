"""Answers each line of input, a seed and the parameters, with one line of summaries."""

import random
import sys


def simulate(scale: float, shape: float) -> list[float]:
    """The quartiles of 99 lifetimes. Return [float("nan")] if a simulation fails."""
    lifetimes = sorted(random.weibullvariate(scale, shape) for _ in range(99))
    return [lifetimes[24], lifetimes[49], lifetimes[74]]


for line in sys.stdin:
    seed, *parameters = line.split()
    random.seed(int(seed))  # Seed every generator that you use, such as NumPy's.
    # Standard output is for replies alone: print anything else to sys.stderr.
    print(*simulate(*map(float, parameters)), flush=True)
