"""Times whole runs through C, an external program and the command line, on one core.

abc, mcmc: the model of benches/sizes.rs in C and as a program, beside a built-in one.
growth:    time and peak memory at ten times the usual budget, draws and particles.

It needs cc and GNU time.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
DIMS = (2, 12, 50)
SIMULATIONS_PER_PARTICLE = 50
# A program takes microseconds to read and print its numbers.
LARGEST_PROGRAM_BUDGET = 200_000
MCMC_DRAWS = 20_000
LEAST_SECONDS = 0.3
INTERFACES = "C, double | C, float | A program | Built in"


class Cost(NamedTuple):
    seconds: float
    calls: int
    megabytes: float = 0


def execute(*command: str) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    # Status 3 is a finished run with a doubtful verdict.
    if done.returncode not in (0, 3):
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - started, done.stdout


def from_c(precision: str, arguments: str) -> Cost:
    seconds, calls = execute(f"./{precision}", *arguments.split())
    return Cost(seconds, int(calls))


def from_command_line(arguments: str) -> Cost:
    """The whole command, with its files."""
    command = f"time -q -f %M -o peak ./agnesi {arguments} --threads 1 --quiet --out run"
    seconds, _ = execute(*command.split())
    summary = json.loads(Path("run/summary.json").read_text())
    shutil.rmtree("run")
    calls = sum(summary.get(key, 0) for key in ("simulations", "evaluations", "warmup_evaluations"))
    return Cost(seconds, calls, int(Path("peak").read_text()) * 1024 / 1e6)


def best(run: Callable[[], Cost]) -> Cost:
    costs = [run()]
    while sum(cost.seconds for cost in costs) < LEAST_SECONDS:
        costs.append(run())
    return min(costs)


def model_file(role: str, dim: int) -> str:
    lines = ["[parameters]"]
    lines += [f'x{i} = {{ prior = "normal", mean = 0, sd = 1 }}' for i in range(dim)]
    lines += [f"[{role}]", f'command = ["./program", "{role}", "{dim}"]']
    if role == "simulator":
        lines += ["[data]", f"observed = {[0.5] * dim}"]
    Path("model.toml").write_text("\n".join(lines))
    return "model.toml"


def each_interface(in_c: str, program: str, built_in: str | None) -> str:
    def cell(run: Callable[[], Cost]) -> str:
        cost = best(run)
        return f"{1e9 * cost.seconds / cost.calls:.0f}"

    cells = [cell(partial(from_c, precision, in_c)) for precision in ("double", "float")]
    for arguments in (program, built_in):
        cells.append(cell(partial(from_command_line, arguments)) if arguments else "not run")
    return " | ".join(cells)


def heading(caption: str, columns: str) -> None:
    print(f"\n{caption}\n\n| {columns} |\n{'|---' * len(columns.split('|'))}|")


def abc(sizes: list[int]) -> None:
    heading("ABC: ns for each simulation.", f"Method | d | N | {INTERFACES}")
    for method in ("auto", "classic"):
        for dim in DIMS:
            for particles in sizes:
                budget = SIMULATIONS_PER_PARTICLE * particles
                options = (
                    f"--method {method} --particles {particles} --distance scaled --refine off"
                )
                program = f"abc {model_file('simulator', dim)} {options}"
                # There nearly every proposal leaves the prior's box, and a run takes minutes.
                is_too_slow = method == "classic" and dim == max(DIMS) and particles > 128
                cells = each_interface(
                    f"{method} {dim} {particles} {budget}",
                    f"{program} --budget {min(budget, LARGEST_PROGRAM_BUDGET)}",
                    None
                    if is_too_slow
                    else f"abc gaussian --dim {dim} {options} --budget {budget}",
                )
                print(f"| {method} | {dim} | {particles} | {cells} |", flush=True)


def mcmc() -> None:
    heading("MCMC: ns for each evaluation, warm-up included.", f"d | {INTERFACES}")
    options = f"--chains 1 --draws {MCMC_DRAWS}"
    for dim in DIMS:
        cells = each_interface(
            f"mcmc {dim} {MCMC_DRAWS}",
            f"mcmc {model_file('likelihood', dim)} {options}",
            f"mcmc product-t --dim {dim} {options}",
        )
        print(f"| {dim} | {cells} |", flush=True)


def growth() -> None:
    heading("The usual size / ten times that, at d = 12.", "Command | Usual size | Seconds | MB")
    for command, option, usual in [
        ("abc gaussian", "--budget", 2_000_000),
        ("abc gaussian", "--particles", 4000),
        ("abc gaussian", "--draws", 4000),
        ("abc gaussian --method classic", "--budget", 2_000_000),
        ("abc gaussian --method classic", "--particles", 4000),
        ("mcmc student-t", "--draws", 10_000),
    ]:
        small, large = (
            best(partial(from_command_line, f"{command} --dim 12 {option} {size}"))
            for size in (usual, 10 * usual)
        )
        print(
            f"| `{command}` | `{option} {usual}` | {small.seconds:.2f} / {large.seconds:.2f} "
            f"| {small.megabytes:.0f} / {large.megabytes:.0f} |",
            flush=True,
        )


def compile_c() -> None:
    ffi, target = ROOT / "core/ffi", ROOT / "target/interfaces"
    build = ["cargo", "build", "--release", "--quiet", "--target-dir", str(target)]
    subprocess.run(build, cwd=ffi, env=os.environ | {"AGNESI_CAPACITY": str(max(DIMS))}, check=True)
    library = [f"-I{ffi}/include", f"{target}/release/libagnesi.a", "-lm", "-Wl,--gc-sections"]
    for name, source, flags in [
        ("double", "library.c", []),
        ("float", "library.c", ["-DSINGLE"]),
        ("program", "program.c", []),
    ]:
        execute("cc", "-O2", "-ffp-contract=off", *flags, "-o", name, str(HERE / source), *library)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("agnesi", type=Path, help="the program to time")
    parser.add_argument("--only", choices=["abc", "mcmc", "growth"], help="print one of the tables")
    parser.add_argument("--particles", type=int, nargs="+", default=[128, 4000, 40_000])
    args = parser.parse_args()
    agnesi = args.agnesi.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("agnesi").symlink_to(agnesi)
        compile_c()
        tables: dict[str, Callable[[], None]]
        tables = {"abc": partial(abc, args.particles), "mcmc": mcmc, "growth": growth}
        for name, table in tables.items():
            if args.only in (None, name):
                table()


if __name__ == "__main__":
    main()
