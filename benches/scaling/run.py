"""Measures how well `agnesi abc` uses its workers.

cheap: two threads against one on the built-in Gaussian problem, with peak memory.
slow:  the share of the wall time that workers spend in a simulator
       that sleeps for 1 to 50 ms. With --ranks, the binary needs the mpi feature.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
REPEATS = 7


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """The wall time in seconds, and the peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        raise SystemExit(f"failed: {' '.join(command)}")
    return seconds, usage.ru_maxrss * 1024 / 1e6


def cheap(agnesi: str, method: str) -> None:
    print("budget  1 thread, s  2 threads, s  speed-up  peak MB")
    for budget in ("2e6", "2e7", "2e8"):
        command = [
            agnesi,
            "abc",
            "gaussian",
            "--dim",
            "12",
            "--particles",
            "4000",
            "-q",
        ]
        command += [
            "--method",
            method,
            "--refine",
            "off",
            "--budget",
            budget,
            "--threads",
        ]
        pairs = [[measure([*command, n], HERE) for n in "12"] for _ in range(REPEATS)]
        one, two = (statistics.median(pair[n][0] for pair in pairs) for n in (0, 1))
        peak = max(memory for pair in pairs for _, memory in pair)
        print(f"{budget:>6}  {one:11.3f}  {two:12.3f}  {one / two:8.2f}  {peak:7.1f}")


def busy(command: list[str], workers: int) -> tuple[float, float, float]:
    """The wall time, and the share of it that the average worker slept: of all, and from the first call on."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(HERE / "model.toml", folder)
        subprocess.run(["cc", "-O2", "-o", folder / "sleeper", HERE / "sleeper.c"], check=True)
        seconds, _ = measure(command, folder)
        lines = (folder / "slept.log").read_text().splitlines()
    starts, sleeps = zip(*(map(float, line.split()) for line in lines), strict=True)
    span = max(starts) - min(starts) + max(sleeps)
    return seconds, sum(sleeps) / (workers * seconds), sum(sleeps) / (workers * span)


def slow(agnesi: str, method: str, budget: str, teams: list[int], ranks: bool) -> None:
    print("workers  seconds  busy  from the first call")
    run = [
        agnesi,
        "abc",
        "model.toml",
        "--method",
        method,
        "--budget",
        budget,
        "--out",
        "run",
        "-q",
    ]
    for workers in teams:
        count = str(workers)
        command = ["mpiexec", "-n", count, *run] if ranks else [*run, "--threads", count]
        seconds, overall, running = busy(command, workers)
        print(f"{workers:7}  {seconds:7.1f}  {overall:4.0%}  {running:19.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("simulator", choices=["cheap", "slow"])
    parser.add_argument("--agnesi", type=Path, default=Path("target/release/agnesi"))
    parser.add_argument("--method", default="auto")
    parser.add_argument("--budget", default="1e4", help="of the slow runs")
    parser.add_argument("--workers", type=int, nargs="+", default=[32], help="of the slow runs")
    parser.add_argument("--ranks", action="store_true", help="use MPI ranks, not threads")
    options = parser.parse_args()
    agnesi = str(options.agnesi.resolve())
    if options.simulator == "cheap":
        cheap(agnesi, options.method)
    else:
        slow(agnesi, options.method, options.budget, options.workers, options.ranks)


if __name__ == "__main__":
    main()
