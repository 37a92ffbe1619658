"""The one error that the command line shows without a traceback."""


class InputError(ValueError):
    """A fault that the user can mend. The message names the file, the place and the cause."""
