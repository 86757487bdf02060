"""Namespaces, reserved values and file names."""

EDITIONS = (2001, 2004)
NAMESPACES = {edition: f"urn:mpeg:mpeg7:schema:{edition}" for edition in EDITIONS}
EXTENSION_NAMESPACES = {edition: f"urn:x-mpeg7audio:extension:{edition}" for edition in EDITIONS}
EXTENSION_PREFIX = "ext"
# What MediaInfo writes when a file needs its additions to the 2004 edition.
MEDIAINFO_NAMESPACE = "urn:mpeg:mpeg7-extended:schema:2023"
XML = "http://www.w3.org/XML/1998/namespace"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
XSI_TYPE = f"{{{XSI}}}type"

TOOL = "mpeg7audio"

# The layout of what we write, stored as the setting "formatVersion". A reader refuses a newer one.
FORMAT_VERSION = 1

# The `criteria` of a TemporalDecomposition whose segments only hold pieces of long series.
CHUNKS = "urn:x-mpeg7audio:storage-chunks"

# The `criteria` of segments that a document has beside the main one, and not inside it.
BESIDE = "other content"

DOCUMENT_SUFFIXES = tuple(
    suffix + compressed for suffix in (".xml", ".mp7", ".mpeg7") for compressed in ("", ".gz")
)


def is_document(name: str) -> bool:
    """Whether a file of this name is taken as a description, and not as audio."""
    return name.lower().endswith(DOCUMENT_SUFFIXES)


def without_document_suffix(path: str) -> str:
    """`a.wav` for `a.wav.xml.gz`."""
    suffix = next((each for each in DOCUMENT_SUFFIXES if path.lower().endswith(each)), "")
    return path[: len(path) - len(suffix)]
