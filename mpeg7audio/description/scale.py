"""How far to summarise series, as a user asks for it."""

from dataclasses import dataclass
from fractions import Fraction

# The fields of a scaled series, in the schema's order.
SUMMARIES = (
    "min",
    "max",
    "mean",
    "random",
    "first",
    "last",
    "variance",
    "covariance",
    "variance_summed",
    "max_sq_dist",
    "weight",
)


@dataclass(frozen=True)
class Scale:
    """Summaries over a ratio (an int) or a duration (a Fraction), with these fields.

    A ratio counts the original frames, even of a series that is scaled already.
    """

    span: int | Fraction
    # None keeps the fields of a scaled series, and gives an unscaled one its means.
    fields: tuple[str, ...] | None = None
