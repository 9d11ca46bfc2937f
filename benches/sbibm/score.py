"""Scores the default ABC on sbibm tasks by the published classifier two-sample test (C2ST).

The benchmark is that of Lueckmann, Boelts, Greenberg, Goncalves and Macke (2021), "Benchmarking
Simulation-Based Inference". A score of 0.5 is perfect and 1.0 is the worst.
"""

import argparse
import bz2
import json
import subprocess
import zipfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neural_network import MLPClassifier

Array = NDArray[np.float64]

# The best ABC and the best neural method in each cell of the published results
# (sbi-benchmark/results at 741183c), as means over all ten observations. The mixture task's
# neural figures are from its rerun for version 1.1.0, and its ABC figures the better of both runs.
PUBLISHED_BUDGETS = (1_000, 10_000, 100_000)
PUBLISHED = {
    "two_moons": ((0.883, 0.707, 0.663), (0.643, 0.554, 0.530)),
    "gaussian_mixture": ((0.752, 0.722, 0.664), (0.669, 0.551, 0.531)),
    "gaussian_linear": ((0.754, 0.729, 0.691), (0.628, 0.536, 0.506)),
    "gaussian_linear_uniform": ((0.834, 0.816, 0.694), (0.631, 0.527, 0.506)),
    "slcp": ((0.982, 0.969, 0.956), (0.921, 0.713, 0.578)),
    "sir": ((0.747, 0.604, 0.590), (0.637, 0.561, 0.547)),
    "lotka_volterra": ((0.999, 0.977, 0.954), (0.909, 0.738, 0.695)),
}


@dataclass(frozen=True)
class Case:
    """One run of the sampler, and how to score it."""

    wheel: str
    program: str
    task: str
    budget: int
    observation: int
    seed: int
    quick: bool

    def read(self, name: str) -> Array:
        folder = f"sbibm/tasks/{self.task}/files/num_observation_{self.observation}"
        with zipfile.ZipFile(self.wheel) as wheel:
            data = wheel.read(f"{folder}/{name}")
        text = (bz2.decompress(data) if name.endswith(".bz2") else data).decode()
        return np.loadtxt(text.splitlines(), delimiter=",", skiprows=1)


@dataclass(frozen=True)
class Score:
    """What one case came to."""

    c2st: float
    estimator: str
    own_seconds: float
    sd_ratio: float


def smoothed(draws: Array, rng: np.random.Generator) -> Array:
    """Draws from a Gaussian KDE of resampled particles, as the published ABC rows are scored.

    A classifier would memorise the repeats. The bandwidth is chosen by leaving each particle out.
    """
    scale = draws.std(axis=0)
    points, counts = np.unique(draws / scale, axis=0, return_counts=True)
    held_out = rng.permutation(len(points))[:500]
    squares = cdist(points[held_out], points, "sqeuclidean")
    squares[np.arange(len(held_out)), held_out] = np.inf

    def fit(width: float) -> float:
        ln_density = logsumexp(-0.5 * squares / width**2, b=counts, axis=1)
        return float(np.average(ln_density, weights=counts[held_out]) - len(scale) * np.log(width))

    width = max(np.geomspace(0.002, 2, 40), key=fit)
    return np.asarray(draws + width * scale * rng.standard_normal(draws.shape))


def c2st(reference: Array, draws: Array, quick: bool) -> float:
    mean, sd = reference.mean(axis=0), reference.std(axis=0, ddof=1)
    data = ((np.vstack([reference, draws]) - mean) / sd).astype(np.float32)
    labels = np.repeat([0, 1], [len(reference), len(draws)])
    width = 10 * reference.shape[1]
    classifier = MLPClassifier((width, width), max_iter=10_000, random_state=1)
    folds = list(KFold(5, shuffle=True, random_state=1).split(data))
    if quick:
        classifier.set_params(batch_size=400, learning_rate_init=0.005, early_stopping=True)
        folds = folds[:1]
    return float(cross_val_score(classifier, data, labels, cv=folds, scoring="accuracy").mean())


def score(case: Case) -> Score:
    reference = case.read("reference_posterior_samples.csv.bz2")
    request = {
        "task": case.task,
        "observed": case.read("observation.csv").tolist(),
        "budget": case.budget,
        "seed": case.seed,
        "draws": len(reference),
    }
    reply = json.loads(subprocess.check_output([case.program, json.dumps(request)]))
    draws = np.reshape(reply["draws"], reference.shape)
    sd_ratio = float(np.mean(draws.std(axis=0) / reference.std(axis=0)))
    if reply["estimator"] == "particles":
        draws = smoothed(draws, np.random.default_rng(case.seed))
    accuracy = c2st(reference, draws, case.quick)
    return Score(accuracy, reply["estimator"], reply["own_seconds"], sd_ratio)


def build(profile: str) -> str:
    command = ["cargo", "build", "--bench", "sbibm", "--profile", profile]
    output = subprocess.check_output([*command, "--message-format=json-render-diagnostics"])
    messages = (json.loads(line) for line in output.splitlines())
    built = (m for m in messages if m.get("executable") and m["target"]["name"] == "sbibm")
    return str(next(built)["executable"])


def table_row(task: str, budget: int, scores: list[Score]) -> str:
    published = ["", ""]
    if budget in PUBLISHED_BUDGETS:
        published = [f"{row[PUBLISHED_BUDGETS.index(budget)]:.3f}" for row in PUBLISHED[task]]
    cells = [
        task,
        str(budget),
        f"{np.mean([s.c2st for s in scores]):.3f}",
        *published,
        " ".join(f"{s.c2st:.3f}" for s in scores),
        " ".join(f"{s.sd_ratio:.2f}" for s in scores),
        f"{sum(s.estimator == 'refined' for s in scores)} of {len(scores)}",
        f"{max(s.own_seconds for s in scores):.2f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", help="the sbibm wheel, which holds the observations")
    parser.add_argument("--tasks", nargs="+", choices=PUBLISHED, default=list(PUBLISHED))
    parser.add_argument("--budgets", nargs="+", type=float, default=[1e4, 1e5])
    parser.add_argument("--observations", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--seed", type=int, default=0, help="added to the observation's number")
    parser.add_argument("--jobs", type=int, help="processes (default: one for each core)")
    parser.add_argument("--profile", default="bench", help="the Cargo profile to build with")
    parser.add_argument("--quick", action="store_true", help="one fold, with early stopping")
    args = parser.parse_args()

    program = build(args.profile)
    cells = [(task, int(budget)) for budget in args.budgets for task in args.tasks]
    cases = [
        Case(args.wheel, program, task, budget, number, args.seed + number, args.quick)
        for task, budget in cells
        for number in args.observations
    ]
    if args.quick:
        print("Quick scores: not the published protocol, so only roughly comparable.\n")
    print(
        "| task | simulations | C2ST | best published ABC | best published neural"
        " | by observation | sd / reference | refined | own seconds |"
    )
    print("|---" * 9 + "|")
    with ProcessPoolExecutor(args.jobs) as pool:
        scores = pool.map(score, cases)
        for task, budget in cells:
            print(table_row(task, budget, list(islice(scores, len(args.observations)))), flush=True)


if __name__ == "__main__":
    main()
