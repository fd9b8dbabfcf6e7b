import importlib
from argparse import PARSER, ArgumentParser, Namespace

from copydesk.cli.main import COMMANDS


def list_options(parser):
    for action in parser._actions:
        if action.nargs == PARSER:
            for inner in action.choices.values():
                yield from list_options(inner)
        elif action.option_strings and action.nargs == "+":
            yield action


def test_a_repeated_option_adds_to_its_list():
    found = []
    for name in COMMANDS:
        importlib.import_module(f"copydesk.cli.{name}").add_arguments(parser := ArgumentParser())
        for action in list_options(parser):
            args = Namespace(**{action.dest: action.default})
            action(parser, args, ["a"])
            action(parser, args, ["b"])
            found.append((name, action.dest, getattr(args, action.dest)))
    assert found
    assert [option for option in found if option[2] != ["a", "b"]] == []
