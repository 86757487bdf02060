"""What each tag's name means, whichever format it comes from."""

import re

from mpeg7audio.description.media import Tag


def _table(meanings: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, names in meanings.items() for name in names.split()}


# Names are compared in lower case, with only their letters and digits.
_FIELDS = _table(
    {
        "title": "title inam titl comapplequicktimetitle",
        "album": "album iprd wmalbumtitle",
        "track": "track tracknumber itrk iprt partnumber",
        "abstract": "description comment comments icmt note synopsis summary",
        "date": "date year icrd daterecorded recordingtime recordingdate trda wmyear timestamp "
        "comapplequicktimecreationdate",
        "tool": "encoder software isft encodersettings codinghistory creatortool producerappid "
        "wmtoolname comapplequicktimesoftware",
        "rights": "copyright icop rights",
        "licence": "license licence termsofuse",
        "genre": "genre ignr",
        "language": "language ilng",
        "place": "location recordinglocation locationname locposition locationlocationgps "
        "locationlocationname comapplequicktimelocationiso6709",
        "subject": "subject isbj",
        "keywords": "keywords keyword ikey comapplequicktimekeywords",
    }
)
# A name here may be a person's, an organisation's, a program's or a recorder's.
_AGENT_OR_TOOL = _table({"producer": "originator", "technician": "encodedby ienc itch"})
_ROLES = _table(
    {
        "performer": "artist artists iart author performer albumartist ensemble orchestra band",
        "composer": "composer imus songwriter",
        "author": "writer writtenby iwri creator",
        "lyricist": "lyricist",
        "arranger": "arranger",
        "conductor": "conductor",
        "remixer": "remixer mixartist tpe4 tp4",
        "director": "director",
        "narrator": "narrator narratedby",
        "interviewer": "interviewer",
        "producer": "producer ipro wmproducer",
        "engineer": "engineer soundengineer recordist ieng mixer mix",
        "commissioner": "icms",
        "publisher": "publisher label organization ipub",
    }
)
_IDENTIFIERS = _table(
    {
        "ISRC": "isrc",
        "ISWC": "iswc",
        "UMID": "umid materialpackageumid",
        "OriginatorReference": "originatorreference",
        "CatalogueNumber": "catalognumber cataloguenumber catalog catalogno labelno",
        "Barcode": "barcode upc ean eanupn",
        "ArchivalLocation": "iarl archivallocation",
        "FileUID": "fileuid",
        "CutID": "cutid",
        "MusicBrainzRecording": "musicbrainztrackid ufidhttpmusicbrainzorg",
    }
)
_ISRC = re.compile(r"(ISRC:)?[A-Z]{2}-?[A-Z0-9]{3}-?\d\d-?\d{5}", re.ASCII)
_SOFTWARE = re.compile(
    r"\bv\d|\d\.\d|S#|\b(?:"
    r"pro ?tools|nuendo|cubase|wavelab|reaper|logic pro|ardour|audacity|audition|sound ?forge"
    r"|sequoia|samplitude|pyramix|sadie|soundminer|izotope|metacorder|boom recorder|sound grinder"
    r"|adobe|steinberg|ableton|fl studio|studio one|garageband|davinci|dobbin|quadriga|hindenburg"
    r"|itunes|quicktime|lavf|lavc|ffmpeg|lame|sox|libsndfile|exact audio copy|dbpoweramp|foobar"
    r"|zoom|tascam|sound dev|sounddev|zaxcom|nagra|aaton|cantar|marantz|fostex|edirol|roland"
    r"|sonosax|olympus|audiomoth|song meter|pcm-[dma]|dr-\d+|mixpre)(?![a-z])",
    re.I,
)


def key_of(tag: Tag) -> str:
    """A tag's name in the form that the tables have."""
    return re.sub(r"[\W_]", "", tag.name.lower())


def field_of(tag: Tag) -> str | None:
    """The field of `Creation` that a tag is for, if it is not a creator or an identifier."""
    key = key_of(tag)
    if tag.source == "track":
        return None
    if tag.source == "GUANO" and key in ("make", "model"):
        return "tool"
    # MP4's own name for this one is "encoding tool".
    if key in _AGENT_OR_TOOL and (tag.source == "MP4" or _SOFTWARE.search(tag.text)):
        return "tool"
    return _FIELDS.get(key)


def role_of(tag: Tag) -> str | None:
    """What the person or group that a tag names did."""
    return _ROLES.get(key_of(tag)) or _AGENT_OR_TOOL.get(key_of(tag))


def named_role(name: str) -> str:
    """A role that is typed in a credit, such as `mix` or `violin`."""
    return _ROLES.get(re.sub(r"[\W_]", "", name.lower()), name.lower())


def scheme_of(tag: Tag) -> str | None:
    """The scheme of the identifier that a tag holds."""
    key = key_of(tag)
    # In INFO, ISRC names the source of the material, but taggers put recording codes there too.
    if (tag.source, key) == ("INFO", "isrc") or (tag.source == "axml" and "identifier" in key):
        return "ISRC" if _ISRC.fullmatch(tag.text) else None
    return _IDENTIFIERS.get(key)
