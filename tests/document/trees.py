"""Documents compared as trees, with nothing from the code under test."""

from lxml import etree

XSI_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
SERIES = ("SeriesOfScalar", "SeriesOfVector")


def outline(path, *, series=True):
    """A line for each element, comment and processing instruction, with all that it says.

    Without `series`, their counts and numbers are left out, but not their comments.
    """
    root = etree.parse(path, etree.XMLParser(huge_tree=True)).getroot()
    nodes = [*reversed(list(root.itersiblings(preceding=True))), root, *root.itersiblings()]
    lines = [line for node in nodes for line in _lines(node, 0, series)]
    return [line for line in lines if not line.startswith(("<!-- crc32 ", "<!-- written by "))]


def _lines(node, depth, series):
    margin = " " * depth
    if not isinstance(node.tag, str):
        yield margin + etree.tostring(node, encoding="unicode", with_tail=False)
        return
    attributes = dict(node.attrib)
    if XSI_TYPE in attributes:
        prefix, _, name = attributes[XSI_TYPE].strip().rpartition(":")
        attributes[XSI_TYPE] = f"{{{node.nsmap.get(prefix or None)}}}{name}"
    texts = [node.text or "", *(child.tail or "" for child in node)]
    below = list(node)
    if not series and etree.QName(node).localname in SERIES:
        attributes = {name: text for name, text in attributes.items() if name == "hopSize"}
        below = list(node.iter(etree.Comment, etree.ProcessingInstruction))
    if node.find("*") is not None or etree.QName(node).localname in SERIES:
        texts = [text for text in texts if text.strip()]
    yield f"{margin}{node.tag} {sorted(attributes.items())} {''.join(texts)!r}"
    for child in below:
        yield from _lines(child, depth + 1, series)


def lost(before, after, **options):
    """The lines of one document that another does not have as often, at whatever depth."""
    remaining = [line.strip() for line in outline(after, **options)]
    missing = []
    for line in map(str.strip, outline(before, **options)):
        if line in remaining:
            remaining.remove(line)
        else:
            missing.append(line)
    return missing
