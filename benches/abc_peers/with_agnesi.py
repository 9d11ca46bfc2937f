"""agnesi through its command line. Its time is the whole process's, result files included."""

import json
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from problem import OBSERVATIONS, Run

PASSED, DOUBTED = 0, 3


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(program: str, options: list[str], dim: int, budget: int, seed: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        observed, out = Path(folder, "observed.csv"), Path(folder, "out")
        header = ",".join(f"x{i + 1}" for i in range(dim))
        np.savetxt(observed, np.zeros((OBSERVATIONS, dim)), "%g", ",", header=header, comments="")
        command = [program, "abc", "gaussian", "--observed", str(observed), "--out", str(out)]
        command += ["--budget", str(budget), "--seed", str(seed), "--threads", "1", "--quiet"]
        started = children_cpu_seconds()
        ending = subprocess.run(command + options, stdout=subprocess.DEVNULL, check=False)
        seconds = children_cpu_seconds() - started
        if ending.returncode not in (PASSED, DOUBTED):
            ending.check_returncode()
        summary = json.loads((out / "summary.json").read_text())
        if summary["estimator"] == "particles":
            table = np.loadtxt(out / "particles.csv", delimiter=",", skiprows=1)
            return Run(summary["simulations"], seconds, table[:, 2:], table[:, 0])
        table = np.loadtxt(out / "draws.csv", delimiter=",", skiprows=1)
        return Run(summary["simulations"], seconds, table[:, 3:], np.ones(len(table)))
