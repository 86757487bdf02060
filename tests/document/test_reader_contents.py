"""Pictures, speech, melodies, further tracks, and times that are not known."""

import csv
import pickle
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mpeg7audio import Annotation, Creation, Mpeg7AudioError, Segment, export, read, show, validate
from mpeg7audio.description.contents_as_segments import with_contents
from tests.document.trees import outline
from tests.documents import audio, document, media_time, note, parts, power, saved


def content(kind, inside):
    return document(
        f'<Description xsi:type="ContentEntityType"><MultimediaContent xsi:type="{kind}Type">'
        f"<{kind}>{inside}</{kind}></MultimediaContent></Description>"
    )


CREDIT = (
    '<CreationInformation><Creation><Title>Harbour</Title><Creator><Role href="urn:a:AUTHOR"/>'
    '<Agent xsi:type="OrganizationType"><Name>Studio</Name></Agent></Creator></Creation>'
    "</CreationInformation>"
)
BOX = '<SpatialLocator><Box mpeg7:dim="2 2">1 2 3 4</Box></SpatialLocator>'
IMAGE = content(
    "Image",
    f"{CREDIT}{note('boats at dawn')}<Semantic><Label><Name>Regatta</Name></Label></Semantic>"
    f'<SpatialDecomposition criteria="objects"><StillRegion id="boat">{note("a boat")}{BOX}'
    f'</StillRegion><StillRegion xsi:type="ImageTextType">{BOX}<Text>No mooring</Text>'
    "</StillRegion></SpatialDecomposition>",
)
VIDEO = content(
    "Video",
    f"{CREDIT}{media_time()}<TemporalDecomposition><VideoSegment>{media_time('T00:00:02', 'PT3S')}"
    "</VideoSegment><StillRegion><MediaTimePoint>T00:00:06</MediaTimePoint></StillRegion>"
    '</TemporalDecomposition><SpatioTemporalDecomposition><MovingRegion xsi:type="VideoTextType">'
    f"<SpatioTemporalLocator>{media_time('T00:00:04', 'PT1S')}</SpatioTemporalLocator>"
    "<Text>The End</Text></MovingRegion></SpatioTemporalDecomposition>",
)


def rows_of(source, folder, **options):
    export(source, folder / "out.csv", **options)
    with open(folder / "out.csv") as file:
        return list(csv.DictReader(file))


def written(description, folder):
    description.write(folder / "again.xml", force=True)
    assert validate(folder / "again.xml").findings == ()
    return read(folder / "again.xml")


def test_an_image_has_its_title_creators_annotations_and_regions(tmp_path):
    image = read(saved(tmp_path, IMAGE))
    assert (image.creation.title, image.creation.creators[0].name) == ("Harbour", "Studio")
    assert (image.annotations[0].text, image.concepts) == ("boats at dawn", ("Regatta",))
    boat, sign = image.segments
    assert (boat.id, boat.criteria, boat.annotations[0].text) == ("boat", "objects", "a boat")
    assert sign.shown_text == "No mooring"
    rows = rows_of(image, tmp_path)
    assert {"Harbour", "Studio", "a boat", "No mooring", "Regatta"} <= {r["text"] for r in rows}
    assert {row["time"] for row in rows} == {""}
    assert all(text in show(image) for text in ("Harbour", "Studio", "boats at dawn", "a boat"))


def test_a_catalogues_concepts_beside_a_picture_are_the_pictures(tmp_path):
    beside = (
        '<Description xsi:type="SemanticDescriptionType"><Semantics><Label><Name>Sea</Name>'
        "</Label></Semantics></Description></Mpeg7>"
    )
    assert read(saved(tmp_path, IMAGE.replace("</Mpeg7>", beside))).concepts == ("Regatta", "Sea")


def test_a_video_has_its_shots_key_frames_and_captions_at_their_times(tmp_path):
    video = read(saved(tmp_path, VIDEO))
    assert [(each.start, each.duration) for each in video.segments] == [(2, 3), (6, 0), (4, 1)]
    assert with_contents(video).segments[2].annotations == (Annotation("The End"),)


def test_the_shots_of_an_edited_video_are_segments(tmp_path):
    shots = f"<Shot>{media_time(duration='PT4S')}</Shot><GlobalTransition/>"
    text = content(
        "AnalyticEditedVideo",
        f"<AnalyticEditingTemporalDecomposition>{shots}</AnalyticEditingTemporalDecomposition>",
    ).replace("<AnalyticEditedVideo>", '<AnalyticEditedVideo xsi:type="EditedVideoType">')
    found = [(each.duration, each.is_timed) for each in read(saved(tmp_path, text)).segments]
    assert found == [(4, True), (None, False)]


@pytest.mark.parametrize("text", [IMAGE, VIDEO], ids=["image", "video"])
def test_pictures_come_back_whole_and_every_part_can_be_annotated(text, tmp_path):
    path = saved(tmp_path, text)
    whole = read(path)
    assert written(whole, tmp_path) == whole
    assert outline(tmp_path / "again.xml") == outline(path)
    titled = [
        replace(part, creation=Creation("t")).with_annotations(Annotation("more"))
        for part in reversed(whole.segments)
    ]
    edited = replace(whole, segments=(*titled, titled[0]))
    again = written(edited, tmp_path)
    assert [(each.start, each.creation, each.annotations) for each in again.segments] == [
        (each.start, each.creation, each.annotations) for each in edited.segments
    ]


def test_key_frames_and_captions_can_be_moved_but_a_still_has_no_length(tmp_path):
    video = read(saved(tmp_path, VIDEO))
    moved = replace(video, segments=[replace(p, start=p.start + 1) for p in video.segments])
    assert written(moved, tmp_path) == moved
    with pytest.raises(Mpeg7AudioError, match="no duration"):
        written(replace(video, segments=[replace(video.segments[1], duration=2)]), tmp_path)


def test_a_new_part_of_an_image_is_a_region(tmp_path):
    region = Segment(annotations=[Annotation("a gull")], criteria="objects")
    again = written(read(saved(tmp_path, IMAGE)).with_segments(region), tmp_path)
    assert again.segments[2] == region


COUNTED = "<MediaTime><MediaRelIncrTimePoint>100</MediaRelIncrTimePoint></MediaTime>"


@pytest.mark.parametrize(
    ("time", "unit"),
    [
        (COUNTED, "PT1N0F"),
        (COUNTED, "PT0S"),
        (COUNTED, None),
        (media_time("soon"), None),
        ("", None),
    ],
    ids=range(5),
)
def test_a_time_that_is_unknown_is_empty(time, unit, tmp_path):
    keyword = "<KeywordAnnotation><Keyword>dog</Keyword></KeywordAnnotation>"
    label = f"<TextAnnotation>{keyword}</TextAnnotation>"
    attribute = f'mediaTimeUnit="{unit}"' if unit else ""
    path = saved(tmp_path, audio(power() + parts(label + time + power(), attributes=attribute)))
    assert [each.is_timed for each in read(path).walk()] == [True, False]
    times = {
        (row["segment"], bool(row["time"]))
        for row in rows_of(path, tmp_path)
        if row["value"] or row["field"] == "span"
    }
    assert times == {("0", True), ("1", False)}
    wide = [(row["time"], row["label"]) for row in rows_of(path, tmp_path, wide=True)]
    assert ([bool(time) for time, _ in wide], {label for _, label in wide}) == (
        [True] * 3 + [False] * 3,
        {""},
    )
    export(path, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as arrays:
        assert np.isnan(arrays["segment_1/power.times"]).all()


def test_a_track_needs_no_time_and_a_new_segment_may_have_none(tmp_path):
    tracks = parts("").replace("Temporal", "MediaSource")
    description = read(saved(tmp_path, audio(media_time("T00:00:05") + tracks)))
    assert (description.segments[0].start, description.segments[0].is_timed) == (5, True)
    again = written(description.with_segments(Segment(5, is_timed=False)), tmp_path)
    assert [each.is_timed for each in again.segments] == [True, False]


def node(number, hundredths, *links):
    inner = "".join(
        f'<WordLink word="{word}" probability="{probability}" nodeOffset="{offset}"/>'
        for word, probability, offset in links
    )
    return f'<Node num="{number}" timeOffset="{hundredths}">{inner}</Node>'


def block(number, time, nodes):
    return f'<Block num="{number}" defaultSpeakerInfoRef="#s">{media_time(time)}{nodes}</Block>'


TOKENS = "".join(f"<Token>{word}</Token>" for word in ("wreck", "a", "recognise", "speech"))
SPEECH = audio(
    f'<Header xsi:type="SpokenContentHeaderType"><WordLexicon id="w">{TOKENS}</WordLexicon>'
    '<PhoneLexicon id="p"><Token>s</Token></PhoneLexicon>'
    '<SpeakerInfo id="s" provenance="ASR" wordLexiconRef="#w" phoneLexiconRef="#p">'
    "<SpokenLanguage>en</SpokenLanguage></SpeakerInfo></Header>"
    '<AudioDescriptionScheme xsi:type="SpokenContentLatticeType">'
    # The likelier first word leads only to an unlikely second.
    + block(0, "T00:00:10", node(0, 0, (0, 0.6, 1), (2, 0.4, 2)) + node(1, 30, (1, 0.1, 1)))
    + block(
        1,
        "T00:00:11",
        node(0, 0, (3, 1, 1)).replace("</", '<PhoneLink phone="0"/></') + node(1, 45),
    )
    + "</AudioDescriptionScheme>"
)


def test_spoken_content_gives_the_likeliest_words_with_their_times(tmp_path):
    description = pickle.loads(pickle.dumps(read(saved(tmp_path, SPEECH))))
    assert [(each.text, each.start, each.duration, each.speaker) for each in description.words] == [
        ("recognise", 10, 1, "s"),
        ("speech", 11, Fraction(45, 100), "s"),
    ]
    rows = [row for row in rows_of(description, tmp_path) if row["descriptor"] == "speech"]
    assert [(r["field"], r["text"], float(r["time"])) for r in rows if r["field"] != "speaker"] == [
        ("alternative", "wreck", 10),
        ("word", "recognise", 10),
        ("alternative", "a", 10.3),
        ("word", "speech", 11),
        ("phone", "s", 11),
    ]
    assert "recognise speech" in show(description)
    assert [each.start for each in with_contents(description).segments] == [10, 11]
    description.write(tmp_path / "again.xml")
    assert outline(tmp_path / "again.xml") == outline(tmp_path / "in.xml")


def test_a_word_whose_lexicon_is_elsewhere_is_given_by_number(tmp_path):
    description = read(saved(tmp_path, SPEECH.replace('"#w"', '"other.xml#w"')))
    assert [each.text for each in description.words] == ["[word 2]", "[word 3]"]
    assert any("in no lexicon" in each for each in description.corrections)


def melody(inside):
    tool = f'<AudioDescriptionScheme xsi:type="MelodyType">{inside}</AudioDescriptionScheme>'
    return audio(media_time("T00:00:03") + tool)


def sequence(first):
    notes = "".join(
        f"<Note><Interval>{interval}</Interval><NoteRelDuration>{length}</NoteRelDuration>"
        f"<Lyric>{lyric}</Lyric></Note>"
        for interval, length, lyric in ((12, 1, "la"), (-3, -2, "li"))
    )
    return melody(
        f"<MelodySequence><StartingNote>{first}</StartingNote><NoteArray>{notes}</NoteArray>"
        "</MelodySequence>"
    )


@pytest.mark.parametrize(
    "first",
    [
        "<StartingFrequency>220</StartingFrequency>",
        '<StartingPitch height="3" accidental="doubleSharp"><PitchNote>G</PitchNote>'
        "</StartingPitch>",
    ],
)
def test_a_melody_gives_its_notes_with_pitches_times_and_lyrics(first, tmp_path):
    description = read(saved(tmp_path, sequence(first)))
    assert [
        (n.name, round(n.frequency), n.start, n.duration, n.lyric) for n in description.melody
    ] == [
        ("A3", 220, 3, 1, "la"),
        ("A4", 440, 4, 0.25, "li"),
        ("F#4", 370, 4.25, None, None),
    ]
    assert description.corrections == ()
    assert "A3 A4 F#4" in show(description)
    notes = [row for row in rows_of(description, tmp_path) if row["field"] == "note"]
    assert [(row["text"], float(row["time"])) for row in notes] == [
        ("A3", 3),
        ("A4", 4),
        ("F#4", 4.25),
    ]


def test_a_melody_without_a_first_pitch_and_a_contour_give_what_they_have(tmp_path):
    assert [each.name for each in read(saved(tmp_path, sequence(""))).melody] == ["+0", "+12", "+9"]
    contour = melody("<MelodyContour><Contour>2 -1</Contour><Beat>1 4 5</Beat></MelodyContour>")
    assert [(n.name, n.beat, n.start) for n in read(saved(tmp_path, contour)).melody] == [
        ("first", 1, None),
        ("far up", 4, None),
        ("down", 5, None),
    ]


def test_isos_own_melody_is_read(shared):
    notes = read(shared / "third-party/files/iso-conf-melody.xml").melody
    assert [each.name for each in notes[:6]] == ["D4", "E4", "G4", "B4", "B4", "B4"]
    assert notes[0].frequency == pytest.approx(293.66)


def test_a_second_tracks_format_is_kept(tmp_path):
    codings = "".join(
        f'<AudioCoding><AudioChannels>{channels}</AudioChannels><Sample rate="{rate}"/>'
        "</AudioCoding>"
        for channels, rate in ((2, 48000), (1, 8000))
    )
    text = audio(
        f'<MediaInformation><MediaProfile><MediaFormat><Content href="a"/>{codings}</MediaFormat>'
        "</MediaProfile></MediaInformation>"
    )
    description = read(saved(tmp_path, text))
    (second,) = description.other_tracks
    assert (description.media.sample_rate, second.sample_rate, second.channels) == (48000, 8000, 1)
    assert ("sample_rate#2", "8000") in [
        (r["field"], r["text"]) for r in rows_of(description, tmp_path)
    ]
    replace(description, media=replace(description.media, channels=6)).write(tmp_path / "again.xml")
    assert read(tmp_path / "again.xml").other_tracks == (second,)
