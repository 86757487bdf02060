"""The table of rules. Their names are stable, so scripts may depend on them."""

from typing import Literal, NamedTuple

Layer = Literal["xml", "schema", "content", "media"]
Severity = Literal["error", "warning"]


class Rule(NamedTuple):
    """Which check a rule belongs to, and whether breaking it makes a document invalid."""

    layer: Layer
    severity: Severity


# The layers whose errors make a document invalid against the schema.
SCHEMA_LAYERS = ("xml", "schema")

# A report lists this many findings of one rule, and counts the rest.
MOST_OF_A_RULE = 2000

NOT_CHECKED = "not-checked"

# After one of these, nothing is known about the rest of the document.
UNDECIDED = ("unreadable", "limit", "entity")

_NAMES = {
    Rule("xml", "error"): "unreadable not-well-formed truncated entity limit",
    Rule("xml", "warning"): "encoding-label more-findings",
    Rule("schema", "error"): """
        unknown-namespace missing-namespace misspelt-namespace wrong-edition root-element
        unknown-type wrong-type abstract-type
        unknown-element missing-element surplus-element element-order name-case unexpected-text
        unknown-attribute missing-attribute attribute-name missing-dim
        invalid-value invalid-number invalid-resolution number-spelling time-spelling
        duplicate-id dangling-idref schema-constraint
        """,
    Rule("schema", "warning"): f"""
        {NOT_CHECKED} profile-not-checked unused-namespace extended-namespace
        """,
    Rule("content", "error"): """
        matrix-size field-size vector-size sample-count scaling-count missing-rows visual-count
        band-count band-edges non-finite value-range min-mean-max basis-projection
        probability-sum covariance state-count model-size dangling-reference
        impossible-time segment-outside-parent series-duration storage-chunks
        """,
    Rule("content", "warning"): """
        missing-resolution empty-series raw-scaled outside-limits projection-short
        series-short dangling-path broken-seal
        """,
    Rule("media", "error"): """
        media-missing media-unreadable media-checksum media-signature media-sound
        media-size media-format media-duration media-values
        """,
    Rule("media", "warning"): "media-tags media-outdated media-not-checked",
}

RULES = {name: rule for rule, names in _NAMES.items() for name in names.split()}
