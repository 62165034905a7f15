"""`muster check`: its arguments. The rest is imported once git has been started."""

from argparse import ArgumentParser, Namespace

from muster.cli.options import add_base, add_format, add_list_options, add_paths, add_strict
from muster.versions.head_start import HeadStart


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_format(parser, "concise", "json", "github", "gitlab", "sarif")
    add_strict(parser)
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes")
    parser.add_argument("--tracked", action="store_true", help="pass over what git doesn't track")
    add_base(parser)
    add_list_options(parser)
    parser.add_argument(
        "--table",
        action="append",
        default=[],
        help="compare with this CSV or .xlsx file; may be repeated",
    )


def run(options: Namespace) -> int:
    head_start = HeadStart(options.paths[0] if options.paths else ".", options.base)
    from muster.cli.checking import check

    return check(options, head_start)
