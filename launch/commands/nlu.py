"""`dcda nlu`: train, evaluate and use the intent and slot model."""

import argparse

from ..options import Subparsers, add_job_options, start_job


def register(subparsers: Subparsers) -> None:
    group = subparsers.add_parser("nlu", help="train and use the intent and slot model")
    commands = group.add_subparsers(dest="nlu_command", metavar="COMMAND", required=True)

    train = commands.add_parser("train", help="train a teacher, and distil it into a student")
    train.add_argument("--data", metavar="PATH|multiwoz")
    add_job_options(train)
    train.set_defaults(handler=_train)


def _train(arguments: argparse.Namespace) -> None:
    start_job("nlu", arguments)
