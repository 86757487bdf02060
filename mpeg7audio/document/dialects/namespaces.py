"""Documents whose namespaces or root are not the standard's, and their correction."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from lxml import etree

from mpeg7audio.description.kinds import KINDS
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.names import (
    EXTENSION_NAMESPACES,
    MEDIAINFO_NAMESPACE,
    NAMESPACES,
    XSI,
    XSI_TYPE,
)
from mpeg7audio.document.tree import Document, Element, name_of, namespace_of, quoted, type_name

DRAFT_NAMESPACE = "http://www.mpeg7.org/2001/MPEG-7_Schema"

# The audio types that Amendment 1 added. They exist only in the 2004 namespace.
AMENDMENT_TYPES = frozenset(
    {kind.xml_type for kind in KINDS.values() if kind.edition == 2004}
    | {"AudioSignalQualityType", "AudioTempoType", "ErrorEventType", "TransmissionTechnologyType"}
)

# The formats in which archives send metadata, by a part of their namespace.
_PACKAGES = {"loc.gov/METS": "METS", "DIDL": "MPEG-21 DIDL", "openarchives.org/OAI": "OAI-PMH"}

# Parts that are found as whole files, and the Description type that each needs around it.
FRAGMENTS = {
    "Description": None,
    "DescriptionUnit": None,
    "AudioDescriptor": None,
    "AudioDescriptionScheme": None,
    "MultimediaContent": "ContentEntityType",
    "Model": "ModelDescriptionType",
    "ClassificationScheme": "ClassificationSchemeDescriptionType",
}

_EDITIONS = {namespace: edition for edition, namespace in NAMESPACES.items()}
_LIKE_MPEG7 = re.compile(r"\s*urn:(?:mpeg:)?mpeg-?7:(?:schema:)?(2001|2004)[/#\s]*", re.I)
_LIKE_XSI = re.compile(
    r"\s*https?://www\.w3\.org/(?:1999|2000/10|2001)/XMLSchema-instance\W*", re.I
)
# A tag that declares a namespace, or else something in which one would only be text.
_MARKUP = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|(<[^>]*? xmlns[^>]*>)", re.S)
_IS_USED = etree.XPath("//*[namespace-uri()=$uri] or //@*[namespace-uri()=$uri]")
_DECLARATION = re.compile(r'( xmlns(?::[^= ]+)?=")([^"]*)"')

_STANDARD_NAMESPACE = re.compile(rb"urn:mpeg:mpeg7(?::schema:200[14]|-extended:schema:2023)")
_START_OF_ROOT = re.compile(
    rb"""<!--.*?-->|<\?.*?\?>|<!(?:[^"'>\[]|"[^"]*"|'[^']*')*|(<[^\s/>]+)""", re.S
)

_SETTING_DIM = ("missing-dim", "attribute-name")
_HAS_MADE_UP_PREFIX = etree.XPath("boolean(//@*[local-name()='dim'][starts-with(name(),'ns')])")
# The start tag of an element that declares one, and has no children that could use it.
_MATRIX_WITH_MADE_UP_PREFIX = re.compile(r"<\w[^<>]* xmlns:(?P<prefix>ns\d+)=[^<>]*>(?=[^<]*+</)")


def edition_of(document: Document) -> int | None:
    """The edition whose namespace the root is in."""
    return _EDITIONS.get(namespace_of(document.root))


def is_like_mpeg7(namespace: str) -> bool:
    """Whether a namespace is the standard's, a near miss of it, or a known dialect's."""
    return namespace == MEDIAINFO_NAMESPACE or _LIKE_MPEG7.fullmatch(namespace) is not None


def package_name(root: Element) -> str | None:
    """The name of the format, if a file is in one that archives send metadata in."""
    return next((name for part, name in _PACKAGES.items() if part in namespace_of(root)), None)


def mend_namespaces(document: Document) -> bool:
    """Give a document the standard's namespaces and root. False if it is no MPEG-7 document."""
    root = document.root
    name, namespace = name_of(root), namespace_of(root)
    if name != "Mpeg7" and (package := package_name(root)):
        document.fault(root, "unknown-namespace", f"this is {package}, with no MPEG-7 inside it")
        return False
    if namespace and not is_like_mpeg7(namespace):
        whose = "not that of MPEG-7"
        if namespace == DRAFT_NAMESPACE:
            whose = "a draft's, whose vocabulary differs from the standard's"
        expected = " or ".join(NAMESPACES.values())
        message = f"the namespace {quoted(namespace)} is {whose}; expected {expected}"
        document.fault(root, "unknown-namespace", message)
        return False
    if name.lower() != "mpeg7" and name not in FRAGMENTS:
        document.fault(root, "root-element", f"the root element is {name}; expected Mpeg7")
        return False
    if namespace == MEDIAINFO_NAMESPACE:
        _mediainfo(document)
    if any(map(_meant_by, document.namespaces)):
        mend_declarations(document, document.root.iter(etree.Element))
    if not namespace:
        _missing_namespace(document)
    if name != "Mpeg7":
        _missing_root(document)
    return True


def _mediainfo(document: Document) -> None:
    message = (
        f"the namespace {MEDIAINFO_NAMESPACE} is MediaInfo's extension of MPEG-7, not a standard "
        "one; the document was taken as of the 2004 edition, which that extends"
    )
    document.fault(document.root, "extended-namespace", message)
    document.dialect = MEDIAINFO_NAMESPACE
    _rename(document, {MEDIAINFO_NAMESPACE: NAMESPACES[2004]})


def restore_dialect(document: Document) -> None:
    """Put a document back in the namespace that its producer chose."""
    if document.dialect:
        _rename(document, {NAMESPACES[2004]: document.dialect})


def mend_edition(document: Document, is_of_2004: Callable[[str], bool] | None = None) -> None:
    """Move a 2001 document to 2004 if it uses audio tools, or other types, that only 2004 has."""
    if edition_of(document) != 2001:
        return
    for element in document.root.iter(f"{{{NAMESPACES[2001]}}}*"):
        name = type_name(element)
        is_audio = name in AMENDMENT_TYPES or f"{name}Type" in AMENDMENT_TYPES
        if is_audio or (name and is_of_2004 and is_of_2004(name) and _is_standard_type(element)):
            tool = name
        elif "channels" in element.attrib and name_of(element).startswith("AudioDescript"):
            tool, is_audio = "the attribute channels", True
        else:
            continue
        message = f"{tool} exists only in the 2004 namespace, but this document is in 2001's"
        if is_audio:
            message = Habit.EARLY_NAMESPACE.noted(message)
        document.fault(element, "wrong-edition", message, "moved the document to 2004")
        _rename(document, {each[2001]: each[2004] for each in (NAMESPACES, EXTENSION_NAMESPACES)})
        return


def _is_standard_type(element: Element) -> bool:
    prefix = element.get(XSI_TYPE).strip().rpartition(":")[0]
    return bool(element.nsmap.get(prefix or None) == NAMESPACES[2001])


def _rename(document: Document, namespaces: dict[str, str]) -> None:
    def declaration(match: re.Match[str]) -> str:
        meant = namespaces.get(match[2].encode("latin-1").decode())
        return f'{match[1]}{meant}"' if meant else match[0]

    def markup(match: re.Match[str]) -> str:
        return _DECLARATION.sub(declaration, match[0]) if match[1] else match[0]

    document.rewrite(lambda text: _MARKUP.sub(markup, text))
    document.namespaces = document.namespaces | set(namespaces.values())


def mend_declarations(document: Document, elements: Iterable[Element]) -> None:
    """Correct near misses of the MPEG-7 and xsi namespaces that these elements declare."""
    meant: dict[str, str] = {}
    for element in elements:
        for namespace in element.nsmap.values():
            if namespace not in meant and (right := _meant_by(namespace)):
                meant[namespace] = right
                _near_miss(document, element, namespace, right)
    if meant:
        _rename(document, meant)


@lru_cache(maxsize=512)
def _meant_by(namespace: str) -> str | None:
    """The namespace of which this is a near miss."""
    if namespace in _EDITIONS or namespace == XSI:
        return None
    if match := _LIKE_MPEG7.fullmatch(namespace):
        return NAMESPACES[int(match[1])]
    return XSI if _LIKE_XSI.fullmatch(namespace) else None


def _near_miss(document: Document, element: Element, namespace: str, meant: str) -> None:
    message = f"the namespace {quoted(namespace)} should be {meant}"
    change = f"changed the namespace {quoted(namespace)} to {meant}"
    # One that is declared but never used breaks no rule of the schema.
    if not _IS_USED(document.root, uri=namespace):
        document.fault(element, "unused-namespace", message, change)
        return
    if meant == XSI:
        message = Habit.MISSPELT_XSI.noted(f"{message}, so every xsi:type is ignored")
    document.fault(element, "misspelt-namespace", message, change)


def declare_prefix(content: bytes, prefix: str) -> bytes:
    """A file's UTF-8, with `mpeg7` or `xsi` declared on its root."""
    namespace = XSI.encode()
    if prefix == "mpeg7":
        named = _STANDARD_NAMESPACE.search(content)
        namespace = named[0] if named else NAMESPACES[2001].encode()
    root = next(match for match in _START_OF_ROOT.finditer(content) if match[1])
    declaration = b' xmlns:%b="%b"' % (prefix.encode(), namespace)
    return content[: root.end()] + declaration + content[root.end() :]


def name_dim_prefix(document: Document) -> None:
    """Write `mpeg7:dim` where a correction left lxml to make up a prefix, as in `ns0:dim`.

    lxml can be taught a prefix only for the whole process. Call this after all other rules.
    """

    def renamed(match: re.Match[str]) -> str:
        tag, prefix = match[0], match["prefix"]
        serves_only_dim = tag.count(prefix) == 2 and f" {prefix}:dim=" in tag
        if not serves_only_dim or "mpeg7" in _DECLARATION.sub(r"\1", tag):
            return tag
        return tag.replace(prefix, "mpeg7")

    corrected = any(fault.change and fault.rule in _SETTING_DIM for fault in document.faults)
    if corrected and _HAS_MADE_UP_PREFIX(document.root):
        document.rewrite(lambda text: _MATRIX_WITH_MADE_UP_PREFIX.sub(renamed, text))


def _missing_namespace(document: Document) -> None:
    root = document.root
    hints = " ".join([*root.nsmap.values(), *root.attrib.values()])
    later = NAMESPACES[2004] in hints.split()
    namespace = NAMESPACES[2004 if later else 2001]
    message = f'{name_of(root)} is in no namespace; expected xmlns="{namespace}"'
    document.fault(root, "missing-namespace", message, f"added the namespace {namespace}")
    if None in root.nsmap:
        _rename(document, {"": namespace})
    else:
        document.rewrite(lambda text: re.sub(r"^<\w+", rf'\g<0> xmlns="{namespace}"', text))


def _missing_root(document: Document) -> None:
    root = document.root
    name, namespace = name_of(root), namespace_of(root)
    message = f"the root element is {name}; expected Mpeg7"
    if name not in FRAGMENTS:
        document.fault(root, "root-element", message, f"renamed {name} to Mpeg7")
        root.tag = f"{{{namespace}}}Mpeg7"
        return
    document.fault(root, "root-element", message, f"wrapped {name} in Mpeg7")
    if name.startswith("Audio"):
        root.tag = f"{{{namespace}}}DescriptionUnit"
    around = FRAGMENTS[name]
    before, after = "", ""
    if around:
        before, after = f'<Description xsi:type="{around}">', "</Description>"
    start_tag = f'<Mpeg7 xmlns="{namespace}" xmlns:xsi="{XSI}">'
    document.rewrite(lambda text: f"{start_tag}{before}\n{text}\n{after}</Mpeg7>")
