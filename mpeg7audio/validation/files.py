"""The checking of a whole file: one document, or a package that carries several."""

from collections.abc import Sequence

from mpeg7audio.document.embedded import Package, package_of
from mpeg7audio.document.tree import Document, Element, name_of
from mpeg7audio.validation.checking import check
from mpeg7audio.validation.rules import NOT_CHECKED


def check_file(
    file: Document, schema_files: Sequence[str] = ()
) -> tuple[Package | None, dict[Element, Document]]:
    """Record the faults of every document in a file.

    Gives the package, if it is one, and its documents by the elements that they were taken from.
    """
    package = package_of(file.root)
    if package is None:
        check(file, schema_files)
        return None, {}
    for piece in package.pieces:
        message = f"{name_of(piece)} is a piece of MPEG-7 outside any document, and was not checked"
        file.fault(piece, NOT_CHECKED, message)
    for holder in package.encoded:
        message = f"{name_of(holder)} holds MPEG-7 as escaped or Base64 text, which was not checked"
        file.fault(holder, NOT_CHECKED, message)
    parts = {}
    for element in package.documents:
        part = file.take_part(element)
        check(part, schema_files)
        file.faults += part.faults
        if file.keeps_changes:
            parts[element] = part
        part.forget_places()
    return package, parts
