"""The one exception that blames the input and not the program."""


class InputError(ValueError):
    """Bad input. The message is one line that names the place and the cause."""
