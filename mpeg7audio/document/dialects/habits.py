"""The table of known producers' habits. A message that names a producer takes its words from here.

A habit never decides a finding. It only tells the user where a fault is likely to have come from.
"""

from enum import Enum

_ENCODER = "MPEG7AudioEnc"
_REFERENCE = "the reference software"
_OPENCAST = "Opencast"
_DOES_THIS = "{producer} does this"


class Habit(Enum):
    """Who, what they do, the rule that it breaks, and the remark if it is not the first two."""

    COUNTS_NUMBERS = _ENCODER, "counts the numbers, not the vectors", "sample-count"
    HUNDREDTHS = _ENCODER, "writes hundredths there", "impossible-time"
    XSI_ATTRIBUTE = _ENCODER, "puts it in the xsi namespace", "attribute-name"
    ZERO_RESOLUTION = _ENCODER, "writes this on every basis", "invalid-resolution"
    DOUBLED_PITCH = _ENCODER, "writes each pitch twice", "series-duration", _DOES_THIS
    LIMIT_IN_HERTZ = _ENCODER, "gives the harmonic limit in hertz", "value-range", _DOES_THIS

    MOVED_EDGES = _REFERENCE, "moves the edges without saying so", "band-count"
    UNIT_LENGTH = _REFERENCE, "scales them to unit length instead", "probability-sum"
    MIXED_STATES = _REFERENCE, "mixes states and distributions", "element-order"
    LOWER_CASE_SCALAR = (
        _REFERENCE,
        "writes scalar for Scalar",
        "name-case",
        "{producer}'s timbre examples do this",
    )

    MONTH_ZERO = _OPENCAST, "writes 00 for no date", "impossible-time"
    EMPTY_PARENT = _OPENCAST, "gives captions a parent of no length", "segment-outside-parent"
    CLOCK_DURATION = _OPENCAST, "writes a duration as a clock time", "time-spelling", _DOES_THIS
    LATE_ANNOTATION = _OPENCAST, "puts TextAnnotation late", "element-order", _DOES_THIS
    VIDEO_TEXT = (
        _OPENCAST,
        "has an element VideoText",
        "unknown-element",
        '{producer} does this; the standard has MovingRegion with xsi:type="VideoTextType"',
    )
    MISSPELT_XSI = "Opencast Matterhorn", "misspells xsi's URI", "misspelt-namespace", _DOES_THIS

    EARLY_NAMESPACE = (
        f"ISO's own conformance files and {_ENCODER}",
        "use 2004's tools in the 2001 namespace",
        "wrong-edition",
        "{producer} do this",
    )
    SECOND_CODING = (
        "MediaInfo",
        "repeats AudioCoding",
        "surplus-element",
        "{producer} does this for a second sound track; its MPEG-7_Strict output does not",
    )
    TEXT_CODING = (
        "MediaInfo",
        "adds TextualCoding",
        "unknown-element",
        "{producer} adds this for subtitles; its MPEG-7_Strict output does not",
    )
    HASHED_NAN = (
        "the Windows C runtime",
        "prints NaN as -1.#IND00",
        "number-spelling",
        "this is how {producer} prints it",
    )
    SHORT_PROJECTION = "the TU Berlin analyzer", "writes one fewer", "projection-short"
    DRAFT_CONFIDENCE = "a draft", "called it Confidence", "attribute-name"

    def __init__(
        self, producer: str, practice: str, rule: str, remark: str = "{producer} {practice}"
    ) -> None:
        self.producer, self.practice, self.rule = producer, practice, rule
        self.remark = remark.format(producer=producer, practice=practice)

    def noted(self, message: str) -> str:
        """A message about a fault, with this habit as its likely cause."""
        return f"{message} ({self.remark})"


# The habits that the schema's own check finds, by the rule and the name of the element at fault.
BY_ELEMENT = {
    (habit.rule, name): habit
    for name, habit in {
        "AudioCoding": Habit.SECOND_CODING,
        "TextualCoding": Habit.TEXT_CODING,
        "State": Habit.MIXED_STATES,
        "TextAnnotation": Habit.LATE_ANNOTATION,
        "VideoText": Habit.VIDEO_TEXT,
    }.items()
}
