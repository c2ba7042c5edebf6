"""`swarmsvm tune`: its report, and saving the model."""

import json
import time
import warnings
from argparse import Namespace
from typing import Any

import numpy as np

from swarmsvm import _core, _threads
from swarmsvm.cli._console import listed, show, warn
from swarmsvm.cli._source import check_output
from swarmsvm.cli._training import Training, read_training
from swarmsvm.cli._tuner import Outcome, Tuner, check_classes
from swarmsvm.storage._files import as_pipeline


def _line(title: str, text: str) -> None:
    show(f"{title:<12}{text}")


def _show_data(data: Training) -> None:
    classes = np.unique(data.y).tolist()
    _line("Data", f"{len(data.y):,} rows, {len(data.names):,} features")
    _line("Target", f"{data.target or 'the label'}, with the classes {listed(classes)}")
    if data.categorical:
        _line("Categories", listed((data.names[j] for j in data.categorical), 30))
    for note in data.notes:
        _line("Note", note)


def _summary(data: Training, outcome: Outcome, args: Namespace) -> dict[str, Any]:
    support, score = outcome.choice.support, outcome.score
    params = {name.removeprefix("model__"): v for name, v in outcome.choice.params.items()}
    kept = data.names if support is None else np.array(data.names)[support].tolist()
    if args.model == "nb":
        params = dict(zip(kept, outcome.model[-1].feature_weights_.tolist(), strict=True))
    return {
        "model": args.model,
        "rows": len(data.y),
        "target": data.target,
        "classes": np.unique(data.y).tolist(),
        "n_features": len(data.names),
        "features": kept,
        "categorical": [data.names[j] for j in data.categorical],
        "ignored": data.ignored,
        "params": params,
        "held_out_score": score,
        "untuned_score": outcome.untuned_score,
        "standard_error": (score * (1 - score) / outcome.held_out_rows) ** 0.5,
        "held_out_rows": outcome.held_out_rows,
        "folds": outcome.folds,
        "seed": args.seed,
        "output": args.output,
        "notes": data.notes,
    }


def _show_summary(found: dict[str, Any]) -> None:
    params = listed(f"{name}={value:.4g}" for name, value in found["params"].items())
    _line("Model", f"{found['model']}: {'weights ' * (found['model'] == 'nb')}{params}")
    kept, total = found["features"], found["n_features"]
    names = f"{len(kept):,} of {total:,}: {listed(kept, 30)}"
    _line("Features", names if len(kept) < total else f"all {total:,}")
    _line(
        "Held out",
        f"accuracy {found['held_out_score']:.1%} +/- {found['standard_error']:.1%}, "
        f"untuned {found['untuned_score']:.1%}, "
        f"on {found['held_out_rows']:,} rows that the search did not see",
    )
    _line("Saved", found["output"] or "nothing: pass -o FILE to keep the model")


def run(args: Namespace) -> None:
    if args.output == "-":
        raise ValueError("-o needs a file: standard output has the report.")
    check_output(args.output, args.data)
    data = read_training(args)
    check_classes(data)
    if not args.json:
        _show_data(data)
    started = time.monotonic()

    def progress(stage: str) -> None:
        if not args.quiet:
            warn(f"[{time.monotonic() - started:6.1f} s] {stage}")

    # Candidates that fail or stall just rank last, and the held-out score shows what is left.
    with warnings.catch_warnings(action="ignore"), _threads.limited(args.threads or 0):
        outcome = Tuner(data, args, progress).run()
    if getattr(outcome.model[-1], "fit_status_", 0) != 0:
        data.notes.append("The model's solver stopped short of its tolerance. Try another --scale.")
        warn(f"Note: {data.notes[-1]}")
    if args.output is not None:
        _core.save(as_pipeline(outcome.model, data.names), args.output)
    found = _summary(data, outcome, args)
    if args.json:
        print(json.dumps(found, indent=1))
    else:
        _show_summary(found)
