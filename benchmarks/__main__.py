"""Time swarmsvm and its peers in turn, on the same data and cores."""

import argparse
import json
import platform
import sys
from importlib.metadata import version
from pathlib import Path

import swarmsvm
from benchmarks import (
    command_line,
    falk,
    held_out,
    naive_bayes,
    papers,
    quality,
    scaling,
    search,
    svm,
    sweep,
    twin,
)
from benchmarks.harness import Row, Settings, format_table, summarize

SUITES = {
    **search.SUITES,
    **svm.SUITES,
    **quality.SUITES,
    **held_out.SUITES,
    **twin.SUITES,
    **falk.SUITES,
    **naive_bayes.SUITES,
    **papers.SUITES,
    **sweep.SUITES,
    **scaling.SUITES,
    **command_line.SUITES,
}
GROUPS = {"papers": list(papers.SUITES)}


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", help=f"any of {', '.join(SUITES | GROUPS)}; default: all"
    )
    parser.add_argument("--data", type=Path, help="a folder of data sets; default: bundled ones")
    parser.add_argument("--sets", nargs="+", help="the sets to run, in place of each suite's own")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--sample", type=int, default=40, help="candidates to time a peer on")
    parser.add_argument("--candidates", type=int, default=1000, help="of a free-mask search")
    parser.add_argument("--json", type=Path, help="write the JSON here, and not after the tables")
    parser.add_argument("--charts", type=Path, help="a folder to draw charts in")
    parser.add_argument("--cpp", type=Path, help="a build of benchmarks/cpp, for the sweep")
    args = parser.parse_args()
    names = [name for asked in args.suites for name in GROUPS.get(asked, [asked])]
    if unknown := set(names) - set(SUITES):
        parser.error(f"unknown suites {sorted(unknown)}; choose from {list(SUITES)}")

    settings = Settings(
        args.data, args.sets, args.repeats, args.sample, args.candidates, args.charts, args.cpp
    )
    if args.charts:
        args.charts.mkdir(parents=True, exist_ok=True)
    machine = {
        "cpu": cpu_name(),
        "cores": swarmsvm.available_threads(),
        "vector_level": swarmsvm.vector_level(),
        "swarmsvm": swarmsvm.__version__,
        "scikit-learn": version("scikit-learn"),
    }
    print(", ".join(f"{name}: {value}" for name, value in machine.items()))
    suites: dict[str, list[Row]] = {}
    for name in names or SUITES:
        rows = []
        for row in SUITES[name](settings):
            print(name, *row.values(), file=sys.stderr)  # A suite can take many minutes.
            rows.append(row)
        suites[name] = rows + summarize(rows)
        print(f"\n{name}: {SUITES[name].__doc__}\n\n{format_table(suites[name])}", flush=True)
    report = json.dumps({"machine": machine, "suites": suites}, indent=1)
    if args.json:
        args.json.write_text(report + "\n")
    else:
        print(f"\n{report}")


if __name__ == "__main__":
    main()
