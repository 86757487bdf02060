"""The descriptors that a user asks to read, export or see."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from mpeg7audio.description.description import Description, MissingDescriptorError, Segment
from mpeg7audio.description.kinds import KINDS, MEASURES, is_measure_name, members
from mpeg7audio.errors import InputError
from mpeg7audio.options.describing import as_families

Tree = TypeVar("Tree", bound=Segment)

_GROUPS = ("default", "catalogue", "none")
# What `describe` is asked for, by each name that a user may give.
_MEASURED = {
    **{name: kind.family for name, kind in KINDS.items()},
    **{name: family for family, names in MEASURES.items() for name in names},
    **{group: group for group in _GROUPS},
}


@dataclass(frozen=True)
class Selection:
    """No names stand for everything in a document, and for the default set in audio."""

    # Those of `describe`, `model`, or single kinds such as `harmonic_ratio`.
    names: tuple[str, ...] = ()
    # What audio must be described with.
    families: tuple[str, ...] = ()
    # Those of the names that can only be a user's own measures.
    own: tuple[str, ...] = ()

    @classmethod
    def of(cls, descriptors: Iterable[str] | None) -> "Selection":
        """From the parsed option. Raises UsageError."""
        names = tuple(descriptors or ())
        own = tuple(name for name in names if is_measure_name(name) and name not in _MEASURED)
        asked = {_MEASURED.get(name, name) for name in names} - {"model", *own}
        if asked:
            as_families(asked)
        return cls(names, tuple(sorted(asked)), own)

    def chosen_from(self, whole: Description, *, every: bool) -> Description:
        """A description with the chosen series and all its segments.

        It must hold `every` descriptor that was named, or else at least one.
        """
        if not self.names or "all" in self.names:
            return whole
        wanted = {
            *self.names,
            *as_families(["none", *(each for each in _GROUPS if each in self.names)]),
        }
        kinds = {kind for name in wanted for kind in (name, *members(name))}
        held = {each.name.lower() for part in whole.walk() for each in part.descriptors.values()}
        if every and (unknown := set(self.own) - held):
            # Then it is a misspelling, and this says what the names are.
            as_families(unknown)
        models = whole.models if kinds & {"model", "basis"} else ()
        # That a recording has no silence is an answer, not a lack.
        missing = [
            name
            for name in self.names
            if name not in (*_GROUPS, "silence")
            and not (models and name in ("model", "basis"))
            and name not in held
            and not any(name in segment for segment in whole.walk())
        ]
        if missing and (every or len(missing) == len(self.names)):
            try:
                whole[missing[0]]
            except MissingDescriptorError as error:
                cause = "; ".join([str(error), *whole.notes])
                raise InputError(whole.source or "description", cause) from error
        return replace(_pruned(whole, kinds), models=models)


def _pruned(segment: Tree, kinds: set[str]) -> Tree:
    kept = {key: each for key, each in segment.descriptors.items() if each.name.lower() in kinds}
    children = tuple(_pruned(child, kinds) for child in segment.segments)
    return replace(segment, descriptors=kept, segments=children)
