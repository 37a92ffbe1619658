"""The entry point of a local Ray's workers: Ray's own, made to die with its parent.

Ray's workers only poll for that once they are up, and one that is still starting lives on.
"""

import ctypes
import os
import runpy
import signal
import sys

_PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        # The driver may have died before that took effect.
        os.kill(int(sys.argv[1]), 0)
    # `--language` is for the set-up script, whose place this takes.
    sys.argv = [argument for argument in sys.argv[2:] if not argument.startswith("--language=")]
    runpy.run_path(sys.argv[0], run_name="__main__")
