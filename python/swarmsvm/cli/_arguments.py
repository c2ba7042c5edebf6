"""The commands and their options."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import NoReturn

from swarmsvm import _core
from swarmsvm.cli._console import warn


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        warn(f"swarmsvm: error: {message} (see {self.prog} --help)")
        self.exit(2)


def _between(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise ArgumentTypeError(f"must be from {low} to {high}; got {text}")
        return kind(text)

    return number


def _add_input(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "data", nargs="?", help="CSV, TSV or LIBSVM text, gzipped or not; - is standard input"
    )
    source.add_argument(
        "--example", action="store_true", help="use the bundled breast cancer data, and no file"
    )
    parser.add_argument(
        "--threads", type=_between(int, 1, 4096), metavar="N", help="default: every core"
    )
    add = parser.add_argument_group("reading the file").add_argument
    add("--no-header", action="store_true", help="no row has names; the columns are x1, x2, ...")
    add("--missing", action="append", default=[], metavar="TEXT", help="also marks a gap")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , where it is ambiguous")
    add("--encoding", metavar="NAME", help="such as cp1252; default: UTF-8, or what a BOM says")


def _add_tune(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--target", metavar="COLUMN", help="the column of labels; default: the last")
    add("-o", "--output", metavar="FILE", help="where to save the model")
    add(
        "--model",
        choices=["svc", "twin", "ptsvm", "falk", "nb"],
        default="svc",
        help="SVM (the default), twin SVM, projection twin SVM, local SVMs or weighted naive Bayes",
    )
    add("--select-features", action="store_true", help="also search which columns to keep")
    add(
        "--time",
        type=_between(float, 0.001, 10**9),
        metavar="SECONDS",
        help="stop searching after about this long; a rerun may then differ",
    )
    add("--seed", type=_between(int, 0, 2**32 - 1), default=0, metavar="N", help="default: 0")
    add("--scale", choices=["standard", "minmax", "none"], help="default: minmax for LIBSVM text")
    add("--no-probabilities", action="store_true", help="do not calibrate svc or falk; quicker")
    add("--json", action="store_true", help="print the report as JSON")
    add("--quiet", action="store_true", help="show no progress")
    _add_input(parser)
    add = parser.add_argument_group("columns (each option may be repeated)").add_argument
    for name, meaning in {
        "--categorical": "take it as categories, even if it holds numbers",
        "--ignore": "leave it out",
        "--keep": "use it, even if it looks like an ID",
    }.items():
        add(name, action="append", default=[], metavar="COLUMN", help=meaning)


def _add_predict(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="a file from `swarmsvm tune`, or from `save` in Python or C++")
    add("-o", "--output", metavar="FILE", help="default: standard output")
    add(
        "--probabilities",
        action="store_true",
        help="write CSV: a header, then each row's label and a probability per class",
    )
    _add_input(parser)


def make_parser() -> ArgumentParser:
    parser = _Parser(prog="swarmsvm", description="Tune an SVM on a table, and predict with it.")
    parser.add_argument("--version", action="version", version=f"swarmsvm {_core.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    _add_tune(command("tune", "find a model, and score it on rows that the search never saw"))
    _add_predict(command("predict", "write a label for each row; columns are matched by name"))
    command("info", "show the version, vector level and threads")
    return parser
