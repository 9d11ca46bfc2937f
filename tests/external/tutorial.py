"""Checks runs of the tutorial's model against its posterior, computed on a grid."""

import json
import sys
from pathlib import Path

import numpy as np

QUARTILES = np.array([436.0, 783.0, 1243.0])


def exact_moments() -> dict[str, tuple[float, float]]:
    """The mean and sd of each parameter. The grid is even under the prior."""
    scale, shape = np.meshgrid(np.geomspace(100, 1e4, 1000), np.linspace(0.5, 5, 500))
    hazard = (QUARTILES / scale[..., None]) ** shape[..., None]
    gaps = -np.diff(np.exp(-hazard), prepend=1, append=0)
    density = shape[..., None] * hazard * np.exp(-hazard)
    weight = (gaps**24).prod(axis=-1) * density.prod(axis=-1)
    moments = {}
    for name, value in [("scale", scale), ("shape", shape)]:
        mean = float(np.average(value, weights=weight))
        variance = float(np.average((value - mean) ** 2, weights=weight))
        moments[name] = (mean, variance**0.5)
    return moments


def main() -> None:
    exact = exact_moments()
    for run in sys.argv[1:]:
        summary = json.loads((Path(run) / "summary.json").read_text())
        ess = summary.get("ess") or summary["min_ess"]
        assert [p["name"] for p in summary["parameters"]] == list(exact)
        for found in summary["parameters"]:
            mean, sd = exact[found["name"]]
            shift, ratio = (found["mean"] - mean) / sd, found["sd"] / sd
            print(f"{run} {found['name']}: off by {shift:+.2f} sd, sd ratio {ratio:.2f}")
            # Four standard errors. A tolerance above zero may also widen ABC's answer.
            widest = 1.25 if "tolerance" in summary else 1.0
            assert abs(shift) < 4 * widest / ess**0.5
            error = 4 / (2 * ess) ** 0.5
            assert 1 - error < ratio < widest * (1 + error)


if __name__ == "__main__":
    main()
