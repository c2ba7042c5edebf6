"""The `swarmsvm` command against LIBSVM's own tools, as whole processes."""

import json
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file

import swarmsvm
from benchmarks.contests import CONTESTS
from benchmarks.harness import Row, Settings, race, timed
from benchmarks.shapes import Shape

OURS = (sys.executable, "-m", "swarmsvm")
#: The exponents of C and gamma that LIBSVM's grid.py tries.
GRID = list(product(range(-5, 16, 2), range(-15, 4, 2)))
SCRIPT = """import pickle, sys, pandas
model = pickle.load(open(sys.argv[1], "rb"))
print(*model.predict(pandas.read_csv(sys.argv[2]).to_numpy()), sep="\\n")"""


def _run(*command: object) -> str:
    words = list(map(str, command))
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def _libsvm_routine(data: Path, settings: Settings) -> tuple[float, float]:
    """Scale, a grid on every core, and train. Return the seconds and the grid's best accuracy."""
    scaled = data.with_suffix(".scaled")

    def train(exponents: tuple[int, int], *options: object) -> str:
        return _run("svm-train", "-q", "-c", 2 ** exponents[0], "-g", 2 ** exponents[1], *options)

    def accuracy(exponents: tuple[int, int]) -> float:
        return float(re.findall(r"([\d.]+)%", train(exponents, "-v", 5, scaled))[0])

    scale_seconds, _ = timed(lambda: scaled.write_text(_run("svm-scale", data)))
    sample = [GRID[k] for k in np.random.default_rng(0).permutation(len(GRID))[: settings.sample]]
    with ThreadPoolExecutor(swarmsvm.available_threads()) as pool:
        grid_seconds, scores = timed(lambda: list(pool.map(accuracy, sample)))
    train_seconds, _ = timed(train, sample[np.argmax(scores)], scaled, data.with_suffix(".model"))
    return scale_seconds + grid_seconds * len(GRID) / len(sample) + train_seconds, max(scores)


def tune(settings: Settings) -> Iterator[Row]:
    """`swarmsvm tune` against svm-scale, a sample of grid.py's 110 points, and svm-train."""
    for name, X, y in settings.dense_sets(("heart_scale", "vehicle", "svmguide1", "spambase")):
        with tempfile.TemporaryDirectory() as folder:
            data = Path(folder) / "data"
            dump_svmlight_file(X, y, str(data), zero_based=False)
            seconds, report = timed(_run, *OURS, "tune", data, "-o", f"{data}.ssvm", "--json")
            peer_seconds, peer_score = _libsvm_routine(data, settings)
        yield {
            "set": name,
            "seconds": seconds,
            "ratio": peer_seconds / seconds,
            "held out %": 100 * json.loads(report)["held_out_score"],
            "peer's search score %": peer_score,
        }


def predict(settings: Settings) -> Iterator[Row]:
    """`swarmsvm predict` against svm-predict, with the same model, on generated rows."""
    shapes = [
        (Shape(100, 2, spread=0.4), 1),
        (Shape(5000, 30, 10), 1),
        (Shape(3000, 50_000, 5, filled=100), 1),
        (Shape(20_000, 10), 1),
        (Shape(20_000, 8, spread=0.3), 50),
    ]
    for shape, copies in shapes:
        X, queries, y, labels, _ = shape.make()
        model = swarmsvm.SVC().fit(X, y)
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs, text, table, out = (Path(folder) / name for name in "abcde")
            swarmsvm.save(model, ours)
            swarmsvm.export_libsvm(model, theirs)
            dump_svmlight_file(queries, labels, str(text), zero_based=False)
            text.write_text(text.read_text() * copies)
            commands: list[tuple[object, ...]] = [
                ("svm-predict", text, theirs, out),
                (*OURS, "predict", ours, text),
            ]
            if not shape.filled:
                header, _, rows = pd.DataFrame(queries).to_csv(index=False).partition("\n")
                table.write_text(f"{header}\n{rows * copies}")
                commands.append((*OURS, "predict", ours, table))
            runs = race([partial(_run, *command) for command in commands], settings.repeats, 5)
            same = np.array(runs[1][1].split()) == out.read_text().split()
        yield {
            "set": str(shape),
            "rows": len(same),
            "seconds": runs[1][0],
            "ratio": runs[0][0] / runs[1][0],
            "seconds from CSV": runs[2][0] if runs[2:] else "",
            "same %": 100 * same.mean(),
        }


def every_model(settings: Settings) -> Iterator[Row]:
    """Each --model from CSV. The peer is a script: pandas, and the unpickled peer of the sweep."""
    contests = {
        "svc": "SVC",
        "twin": "TwinSVC",
        "ptsvm": "ProjectionTwinSVC",
        "falk": "FalkSVC",
        "nb": "WeightedNB",
    }
    shapes = Shape(100, 2, spread=0.4), Shape(200, 2000), Shape(1000, 20, 3)
    for shape, (model, name) in product(shapes, contests.items()):
        X, queries, y, _, _ = shape.make()
        peer = next(iter(CONTESTS[name].peers.values()))(1, 1 / X.shape[1]).fit(X, y)
        with tempfile.TemporaryDirectory() as folder:
            train, new, ours, theirs = (Path(folder) / name for name in "abcd")
            pd.DataFrame(X).add_prefix("f").assign(label=y).to_csv(train, index=False)
            pd.DataFrame(queries).add_prefix("f").to_csv(new, index=False)
            theirs.write_bytes(pickle.dumps(peer))
            tune_seconds, _ = timed(_run, *OURS, "tune", train, "--model", model, "-o", ours)
            commands = (*OURS, "predict", ours, new), (sys.executable, "-c", SCRIPT, theirs, new)
            runs = race([partial(_run, *command) for command in commands], settings.repeats)
        yield {
            "set": str(shape),
            "model": model,
            "seconds to tune": tune_seconds,
            "seconds to predict": runs[0][0],
            "ratio": runs[1][0] / runs[0][0],
        }


SUITES = {"cli-tune": tune, "cli-predict": predict, "cli-models": every_model}
