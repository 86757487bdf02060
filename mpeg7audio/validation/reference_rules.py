"""References to elements that the document does not have."""

from mpeg7audio.document.numbers import iter_words
from mpeg7audio.document.timing import follow
from mpeg7audio.document.tree import Document, Element, name_of, namespace_of, quoted, text_of

# The attributes that are of type IDREF or IDREFS wherever they stand.
_ID_ATTRIBUTES = ("idref", "parentID", "themeIDs", "fieldIDRef")
_URI_ATTRIBUTES = ("source", "target", "lattice", "defaultLattice", "href")


def check_references(document: Document) -> None:
    """Follow every reference within the document. Those to other files are never opened."""
    for element in document.root.iter(f"{{{namespace_of(document.root)}}}*"):
        name = name_of(element)
        if name in ("StateRef", "SoundModelRef"):
            _fragment(document, element, None, text_of(element))
        for attribute, text in element.items():
            if _is_idref(element, attribute):
                for word in iter_words(text):
                    _idref(document, element, attribute, word)
            elif attribute.endswith("Ref") or attribute in _URI_ATTRIBUTES:
                for uri in iter_words(text):
                    _fragment(document, element, attribute, uri)
            elif attribute == "xpath" and name.endswith("Ref") and follow(element, text) is None:
                message = f"the path {quoted(text)} leads to no element"
                document.fault(element, "dangling-path", message, attribute=attribute)


def _is_idref(element: Element, attribute: str) -> bool:
    if attribute == "equal":
        # In a linguistic document, an attribute of this name lists terms.
        return any(name_of(each) == "DependencyStructure" for each in element.iterancestors())
    if attribute == "ref":
        return name_of(element) == "CoordRef"
    return attribute in _ID_ATTRIBUTES


def _idref(document: Document, element: Element, attribute: str, name: str) -> None:
    """The XSD specification asks for this, but libxml2 does not check it."""
    if name not in document.by_id:
        message = f"{attribute} names {quoted(name)}, but no element has that id"
        document.fault(element, "dangling-idref", message, attribute=attribute)


def _fragment(document: Document, element: Element, attribute: str | None, uri: str) -> None:
    uri = uri.strip()
    # A fragment with brackets is an XPointer, not an id.
    if uri.startswith("#") and "(" not in uri and uri[1:] not in document.by_id:
        subject = attribute or name_of(element)
        message = f"{subject} points to {quoted(uri)}, but no element has that id"
        document.fault(element, "dangling-reference", message, attribute=attribute)
