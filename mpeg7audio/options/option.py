"""What an option is, and how a public function takes some."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from mpeg7audio.errors import UsageError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Takes a value and the option's flag. It accepts its own results, and raises UsageError.
Parser = Callable[[Any, str], Any]


@dataclass(frozen=True)
class Option:
    """A keyword in Python, and a flag of the same name."""

    name: str
    parser: Parser
    help: str
    # What the value is measured in, or looks like. An option without one is a switch.
    unit: str = ""
    # As a user would give it. If it depends on other things, `default_note` says how.
    usual: Any = None
    default_note: str = ""
    aliases: tuple[str, ...] = ()
    required: bool = False
    python_only: bool = False

    @property
    def flag(self) -> str:
        """The name as the command line and messages spell it."""
        return self.name.replace("_", "-")

    @property
    def default(self) -> Any:
        """The parsed value when none is given."""
        return None if self.usual is None else self.parse(self.usual)

    @property
    def explanation(self) -> str:
        """The help, with the default."""
        shown = f"{self.usual:g}" if isinstance(self.usual, float) else self.usual
        default = self.default_note or shown
        return self.help if default is None else f"{self.help}  [default: {default}]"

    def parse(self, value: Any) -> Any:
        """A user's value in the one form that the rest of the code sees. Raises UsageError."""
        try:
            return self.parser(value, self.flag)
        except UsageError:
            raise
        except (TypeError, ValueError, OverflowError) as error:
            raise UsageError(f"{self.flag} cannot be {value!r:.60}") from error


def chosen(options: Iterable[Option], values: Mapping[str, Any]) -> dict[str, Any]:
    """The parsed values of those options that were given. None counts as not given."""
    return {
        option.name: option.parse(values[option.name])
        for option in options
        if values.get(option.name) is not None
    }


def documented(docstring: str | None, options: Iterable[Option]) -> str:
    """A docstring with every option explained, ahead of its examples."""
    wrapper = textwrap.TextWrapper(92, " " * 4, " " * 8, break_on_hyphens=False)
    lines = ["Options:"]
    for option in options:
        name = f"{option.name} ({option.unit})" if option.unit else option.name
        text = f"{name}: {option.explanation}"
        lines.append(wrapper.fill(text))
    prose, prompt, examples = inspect.cleandoc(docstring or "").partition(">>>")
    return "\n\n".join([prose.rstrip(), "\n".join(lines), prompt + examples]).rstrip()


def takes(
    *options: Option,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Make a function's docstring explain these parameters, and parse them before it runs."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)
        defaults = {option.name: signature.parameters[option.name].default for option in options}

        @wraps(function)
        def parsing(*positional: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            call = signature.bind(*positional, **keywords)
            for option in options:
                value = call.arguments.get(option.name)
                if value is None and option.required:
                    raise UsageError(f"{option.flag} must be given")
                parsed = defaults[option.name] if value is None else option.parse(value)
                if option.name in call.arguments:
                    call.arguments[option.name] = parsed
            return function(*call.args, **call.kwargs)

        parsing.__doc__ = documented(function.__doc__, options)
        return parsing

    return decorate
