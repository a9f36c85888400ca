"""The command line: see docs/command-line.md."""

import io
import sys
from collections.abc import Sequence

from foldwise.cli.arguments import parser
from foldwise.errors import InputError, Unanswered

BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    from foldwise.cli import commands  # slow to import, and not needed for --help

    try:
        getattr(commands, arguments.command)(arguments)
    except InputError as reason:
        remedy = "\n\nRun again with --answer ID=CHOICE for each question." * isinstance(reason, Unanswered)
        print(f"{reason}{remedy}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
