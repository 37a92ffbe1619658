"""Time the dialogue system beside its peers, and every way in which users call it.

python benchmarks/speed.py MULTIWOZ [--convlab CHECKOUT] [--only PART ...]
"""

import argparse
import tempfile
from pathlib import Path

from convlab_peer import use_checkout

PARTS = ("simulators", "learners", "job", "commands", "scale")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--convlab", type=Path, help="a checkout of ConvLab-3, to compare with")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=4242)
    arguments = parser.parse_args()
    data, seed, has_convlab = arguments.data.resolve(), arguments.seed, bool(arguments.convlab)
    if has_convlab:
        use_checkout(arguments.convlab)

    import interface_speed
    import learning_speed

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        parts = {
            "simulators": lambda: learning_speed.simulators(data, has_convlab, seed),
            "learners": lambda: learning_speed.learners(data, has_convlab, seed),
            "job": lambda: interface_speed.job(data, folder, seed),
            "commands": lambda: interface_speed.commands(data, folder, seed),
            "scale": lambda: interface_speed.scale(folder, seed),
        }
        for part in arguments.only:
            parts[part]()


if __name__ == "__main__":
    main()
