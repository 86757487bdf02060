"""Terms of the standard's classification schemes, by our names. Others get a URN of ours."""

import re
from urllib.parse import quote

from mpeg7audio.document.tree import Element, children
from mpeg7audio.document.writing.editing import add, dissolve, ensure, put

_ROLES = "performer composer producer publisher author director narrator interviewer".split()
_TERMS = {
    "ContentCS": {"audio": "1", "audiovisual": "2"},
    "FileFormatCS": {
        "mpeg": "3",
        "mpegts": "3.2",
        "mp3": "4",
        "mp4": "5",
        "avi": "7",
        "wav": "9",
        "mov": "16",
        "asf": "19",
    },
    "AudioCodingFormatCS": {
        "ac3": "1",
        "dts": "2",
        "mp1": "3.1",
        "mp2": "3.2",
        "mp3": "4.4",
        "amr_nb": "6",
        "pcm": "8",
    },
    "AudioPresentationCS": {"mono": "2", "stereo": "3", "5.1": "5", "5.1(side)": "5"},
    "RoleCS": {"engineer": "SOUND-ENGINEER", **{role: role.upper() for role in _ROLES}},
    "GenreCS": {},
}
# Under 32 kHz, Layer II belongs to MPEG-2.
LOW_RATE_LAYER_II = "urn:mpeg:mpeg7:cs:AudioCodingFormatCS:2001:4.1.2"


def _href(scheme: str, name: str) -> str:
    term = _TERMS[scheme].get(re.sub(r"^pcm_[suf]\d.*", "pcm", name))
    if term:
        return f"urn:mpeg:mpeg7:cs:{scheme}:2001:{term}"
    return f"urn:x-mpeg7audio:cs:{scheme}:{quote(name, safe='', errors='replace')}"


def put_term(term: Element, href: str, name: str | None) -> None:
    """Make an element another controlled term. The names of the old one do not apply to it."""
    term.set("href", href)
    for child in children(term):
        dissolve(child)
    if name is not None:
        add(term, "Name", name)


def put_named_term(parent: Element, path: str, scheme: str, name: str | None) -> None:
    """Make the element at `path` the term of this name, or remove it for None."""
    if name is None:
        put(parent, path, None)
    else:
        put_term(ensure(parent, path), _href(scheme, name), name)
