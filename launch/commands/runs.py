"""`dcda resume` and `dcda status`, for every kind of run."""

import argparse

from ..options import INPUT_OPTIONS, Subparsers, add_run_argument, add_set_option, given_inputs


def register(subparsers: Subparsers) -> None:
    resume = subparsers.add_parser("resume", help="finish an interrupted run, or extend one")
    add_run_argument(resume)
    add_set_option(resume)
    for name in INPUT_OPTIONS:
        resume.add_argument(f"--{name}", metavar="PATH", help=f"the run's --{name}, if it moved")
    resume.set_defaults(handler=_resume)


def _resume(arguments: argparse.Namespace) -> None:
    from ..job import resume

    resume(arguments.run, overrides=arguments.overrides, inputs=given_inputs(arguments))
