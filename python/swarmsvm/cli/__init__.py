"""The `swarmsvm` command. A command imports what it needs, so that `--help` answers at once."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from swarmsvm import _core
from swarmsvm.cli import _process
from swarmsvm.cli._arguments import make_parser
from swarmsvm.cli._console import show, warn

__all__ = ["main", "run_process"]


def _run(args: Namespace) -> None:
    if args.command == "info":
        show(f"swarmsvm {_core.__version__}")
        show(f"Vector level: {_core.vector_level()} (of {', '.join(_core.vector_levels())})")
        show(f"Threads: {_core.available_threads()}")
    elif find_spec("pyarrow") is None:
        raise ValueError('the command line needs the cli extra: in a clone, pip install ".[cli]"')
    else:
        import_module(f"swarmsvm.cli._{args.command}").run(args)
    sys.stdout.flush()


def main(argv: Sequence[str] | None = None) -> int:
    """Return the exit status: 0, 1 after an error or 130 after Ctrl-C. Bad usage exits with 2."""
    args = make_parser().parse_args(argv)
    try:
        _run(args)
    except KeyboardInterrupt:
        warn("swarmsvm: interrupted")
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (OSError, ValueError, MemoryError) as error:
        path = getattr(error, "filename", None)
        cause = f"{path}: {error.strerror}" if isinstance(error, OSError) and path else str(error)
        warn(f"swarmsvm: error: {cause or 'out of memory'}")
        return 1
    return 0


def run_process() -> int:
    """`main`, for a process that does nothing else."""
    _process.prepare()
    status = main()
    gc.freeze()  # Spares a last collection.
    return status
