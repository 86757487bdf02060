"""Text for people: users' own, made to stay text wherever it is written, and clock times."""

import re

# Control characters, the marks that reverse text, the stand-ins for undecodable bytes, and the
# two code points that XML forbids.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def printable(text: object) -> str:
    """Users' text on one line, with anything that a terminal would act on spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1].replace("udc", "x"), str(text))


def counted(count: int, noun: str) -> str:
    """Such as `1 file` or `2 files`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def csv_cell(text: str) -> str:
    """A quoted cell. What a spreadsheet would run as a formula gets an apostrophe in front."""
    guarded = f"'{text}" if _FORMULA.match(text) else text
    return '"' + guarded.replace('"', '""') + '"'


def clock(seconds: float, decimals: int = 3, *, hours: bool = False) -> str:
    """Such as 0:01.500, or 1:02:03.000."""
    minutes, rest = divmod(round(abs(seconds), decimals), 60)
    lead = (
        f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if hours or minutes > 59 else f"{minutes:.0f}"
    )
    return f"{'-' * (seconds < 0)}{lead}:{rest:0{2 + decimals + bool(decimals)}.{decimals}f}"
