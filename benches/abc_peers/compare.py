"""Measures agnesi beside other ABC-SMC samplers on the Gaussian problem, in CPU time on one core.

The peers' times leave out Python's start and imports. SWD is the sliced Wasserstein distance to
the exact posterior.
"""

import argparse
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy_abc
import with_agnesi
import with_elfi
import with_pyabc
from problem import Run

# Takes a budget and a seed.
Sampler = Callable[[int, int], Run]

FIRST_BUDGET = 1000
LAST_BUDGET = 300_000_000
BISECTIONS = 2


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def median_run(sampler: Sampler, budget: int, seeds: range) -> tuple[float, float, float]:
    """The medians over seeds of simulations per second, seconds and SWD."""
    runs = [sampler(budget, seed) for seed in seeds]
    return (
        median(run.simulations / run.cpu_seconds for run in runs),
        median(run.cpu_seconds for run in runs),
        median(run.sliced_wasserstein() for run in runs),
    )


def time_to_reach(
    sampler: Sampler, target: float, least: int, seeds: range
) -> tuple[int, float, float]:
    """The smallest budget found whose median SWD meets the target, its seconds, and that SWD.

    Doubles the budget and then bisects, to within 19%. If none meets it, gives the last tried.
    """
    budget = least
    _, seconds, swd = median_run(sampler, budget, seeds)
    while swd > target:
        if 2 * budget > LAST_BUDGET:
            return budget, seconds, swd
        budget *= 2
        _, seconds, swd = median_run(sampler, budget, seeds)
    best, too_few = (budget, seconds, swd), max(budget // 2, least)
    for _ in range(BISECTIONS):
        budget = round((too_few * best[0]) ** 0.5)
        _, seconds, swd = median_run(sampler, budget, seeds)
        if swd > target:
            too_few = budget
        else:
            best = (budget, seconds, swd)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agnesi", help="the program to time")
    parser.add_argument("--only", choices=["speed", "accuracy"], help="print one of the tables")
    parser.add_argument("--dim", type=int, default=12)
    parser.add_argument("--particles", type=int, default=4000)
    parser.add_argument("--seeds", type=int, default=3, help="runs behind each median")
    parser.add_argument("--swd", type=float, default=0.031, help="the accuracy to reach")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the speed budgets")
    parser.add_argument("--instructions", choices=["baseline", "avx2", "avx512"], default="avx512")
    args = parser.parse_args()
    seeds = range(1, args.seeds + 1)

    def ours(options: str) -> Sampler:
        arguments = [*options.split(), "--instructions", args.instructions]
        return partial(with_agnesi.run, args.agnesi, arguments, args.dim)

    def classic(kernel: str) -> Sampler:
        return ours(f"--method classic --kernel {kernel} --particles {args.particles}")

    numpy = partial(numpy_abc.run, args.dim, args.particles)
    matches: list[tuple[str, Sampler, float, list[str]]] = [
        ("NumPy", numpy, 2e6, ["cauchy"]),
        ("NumPy", numpy, 2e7, ["cauchy"]),
        ("ELFI", partial(with_elfi.run, args.dim, args.particles), 2e6, ["cauchy", "normal"]),
        ("pyABC", partial(with_pyabc.run, args.dim, args.particles), 1e5, ["cauchy", "normal"]),
    ]
    if args.only != "accuracy":
        print_header(
            *("peer", "budget", "its simulations/s", "its SWD"),
            *("classic's kernel", "simulations/s", "SWD", "times as fast"),
        )
        for name, peer, full_budget, kernels in matches:
            budget = round(args.scale * full_budget)
            their_rate, _, their_swd = median_run(peer, budget, seeds)
            for kernel in kernels:
                rate, _, swd = median_run(classic(kernel), budget, seeds)
                print_row(
                    *(name, f"{budget:,}", f"{their_rate:,.0f}", f"{their_swd:.3f}"),
                    *(kernel, f"{rate:,.0f}", f"{swd:.3f}", f"{rate / their_rate:.1f}"),
                )

    if args.only != "speed":
        print_header(f"to an SWD of {args.swd}", "budget", "SWD", "seconds", "times sooner")
        racers: list[tuple[str, Sampler, int]] = [
            ("NumPy", numpy, 2 * args.particles),
            ("agnesi --method classic", classic("cauchy"), 2 * args.particles),
            ("agnesi --refine off", ours("--refine off"), FIRST_BUDGET),
            ("agnesi", ours(""), FIRST_BUDGET),
        ]
        results = []
        for name, sampler, least in racers:
            budget, seconds, swd = time_to_reach(sampler, args.swd, least, seeds)
            results.append(seconds)
            sooner = f"{results[0] / seconds:.1f}" if swd <= args.swd else "not reached"
            print_row(name, f"{budget:,}", f"{swd:.4f}", f"{seconds:.3f}", sooner)


if __name__ == "__main__":
    main()
