"""Options as Click's flags and arguments."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from mpeg7audio.options import parsers
from mpeg7audio.options.option import Option

Decorator = Callable[[Any], Any]

inputs_argument = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")


def flags(*options: Option) -> Decorator:
    """A flag for each option, and `--verbose`. One that is not given arrives as None."""

    def decorate(command: Any) -> Any:
        verbose = click.option("--verbose", "-v", is_flag=True, help="Name every skipped file.")
        command = verbose(command)
        for option in reversed(options):
            if not option.python_only:
                command = _flag(option)(command)
        return command

    return decorate


def _flag(option: Option) -> Decorator:
    name = f"--{option.flag}"
    if option.parser is parsers.switch:
        name += f"/--no-{option.flag}" if option.usual else ""
        return click.option(
            name, *option.aliases, is_flag=True, default=None, help=option.explanation
        )
    is_list = option.unit.endswith(",...")
    return click.option(
        name,
        *option.aliases,
        option.name,
        type=int if isinstance(option.parser, parsers.Whole) else str,
        multiple=is_list,
        callback=_joined if is_list else None,
        required=option.required,
        metavar=option.unit,
        help=option.explanation,
    )


def _joined(context: click.Context, flag: click.Parameter, values: tuple[str, ...]) -> str | None:
    """A list's flag may be given more than once."""
    return ",".join(values) if values else None


def with_output(options: tuple[Option, ...], **changes: Any) -> tuple[Option, ...]:
    """The options, with a change to `output`, since a command cannot return a value."""
    return tuple(replace(each, **changes) if each.name == "output" else each for each in options)


def format_flag(*choices: str, meaning: str) -> Decorator:
    """`--format`, for how results are printed. It is text unless another choice is given."""
    return click.option(
        "--format",
        "form",
        type=click.Choice(["text", *choices], case_sensitive=False),
        default="text",
        help=f"{meaning}  [default: text]",
    )
