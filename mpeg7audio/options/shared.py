"""The options of inputs, outputs and runs, which mean the same for every verb."""

from mpeg7audio.options import parsers
from mpeg7audio.options.option import Option
from mpeg7audio.options.parsers import Whole

COPIES = (
    "For one file: a file name, or - for standard output. For more: a folder that mirrors them."
)

JOBS = Option(
    "jobs",
    Whole(1),
    "Cores to use. This never changes a result.",
    "N",
    default_note="all",
    aliases=("-j",),
)
SCHEDULER = Option(
    "scheduler", parsers.text, "Run on this Dask scheduler, over a shared file system.", "ADDRESS"
)
FORCE = Option(
    "force",
    parsers.switch,
    "Replace an output that was edited or is of another kind. An input or a recording is never "
    "replaced.",
)
SAMPLE_RATE = Option(
    "sample_rate",
    Whole(1),
    "The rate of an array of samples. A file states its own.",
    "HZ",
    python_only=True,
)
PROGRESS = Option(
    "progress",
    parsers.function,
    "Called with how much is done, and with how much there is or None.",
    python_only=True,
)
WATCH = Option(
    "watch",
    parsers.function,
    "Called with each input's Outcome as soon as it is known: a value, an error or a skip.",
    python_only=True,
)

RUNNING = (JOBS, PROGRESS, WATCH)


def output(meaning: str, default: str = "", *, required: bool = False) -> Option:
    """The option `output`, with what it names for one verb."""
    return Option("output", parsers.path, meaning, "PATH", None, default, ("-o",), required)


def model(meaning: str) -> Option:
    """The option `model`, with what one verb does with it."""
    return Option("model", parsers.model, meaning, "MODEL.xml")


def output_format(default: str, *names: str) -> Option:
    """The option `format`, with the names that one verb takes."""
    choice = parsers.Choice(*names)
    return Option("format", choice, "The output's format.", str(choice), default_note=default)
