"""The command line. `main` imports the module that is named after the command.

That module has `add_arguments` and `run`. It imports torch only inside `run`, so that `--help` and
bad input are answered at once. Commands share `options`, `output` and `rewriting`.
"""
