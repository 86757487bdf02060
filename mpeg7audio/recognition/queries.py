"""Telling a sound's description from a model."""

from mpeg7audio.description.description import Description
from mpeg7audio.errors import WrongKindError


def refuse_model(description: Description) -> None:
    """Raise if a document that should describe a sound holds only models."""
    if description.models and not any(part.descriptors for part in description.walk()):
        cause = "is a sound model, not a recording or its description"
        raise WrongKindError(description.source or "description", cause)
