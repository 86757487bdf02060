"""Whatever is read is written back. MPEG7AUDIO_ROUNDS makes the random tests longer."""

import math
import os
import random
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree

from mpeg7audio import (
    Annotation,
    Creation,
    Creator,
    InputError,
    Media,
    Mpeg7AudioError,
    Segment,
    Series,
    describe,
    read,
    rescale,
)
from mpeg7audio.document.parsing import file_blocks
from mpeg7audio.document.writing.writer import serialize
from tests.document.trees import outline
from tests.documents import audio, descriptor, power, saved
from tests.recordings import tone
from tests.validation.generator import Generator, our_model

ROUNDS = int(os.environ.get("MPEG7AUDIO_ROUNDS", "1"))
EDITIONS = pytest.mark.parametrize("edition", [2001, 2004])


def generator(edition, seed):
    return Generator(our_model(edition), random.Random(seed))


def generated(edition, seed, path, names=None):
    """Writes a document for each type in turn, or for those named."""
    maker = generator(edition, seed)
    for target in [maker.types[name] for name in names] if names else maker.routes:
        root, _ = maker.document(target)
        for node in maker.random.choices(list(root.iter(etree.Element)), k=2):
            node.append(etree.Comment(" by hand "))
        root.getroottree().write(path)
        yield root


def unmended(lines, description):
    """An outline without the attributes that the reader says it has settled from the data."""
    for name in set(re.findall(r'; set (?:mpeg7:)?(\w+)="', "\n".join(description.corrections))):
        lines = [re.sub(rf"\('(\{{[^}}]*\}})?{name}', '[^']*'\)(, )?", "", line) for line in lines]
        lines = [line.replace(", ]", "]") for line in lines]
    return lines


def test_valid_documents_of_other_producers_come_back_whole(shared, official_schema, tmp_path):
    count = 0
    for path in [*shared.glob("third-party/files/*.xml"), *shared.glob("reference/layouts/*.xml")]:
        try:
            tree = etree.parse(path)
        except etree.XMLSyntaxError:
            continue
        schemas = [each for each in map(official_schema, (2001, 2004)) if each.validate(tree)]
        if not schemas:
            continue
        count += 1
        description = read(path)
        description.write(copy := tmp_path / f"copy-{path.name}")
        rescale(description, 16).write(small := tmp_path / f"small-{path.name}")
        assert unmended(outline(copy), description) == unmended(outline(path), description)
        expected = unmended(outline(path, series=False), description)
        assert unmended(outline(small, series=False), description) == expected
        assert read(small) == rescale(description, 16)
        schemas[0].assertValid(etree.parse(copy))
        schemas[0].assertValid(etree.parse(small))
    assert count == 13


def test_invalid_documents_of_other_producers_read_the_same_again(shared, tmp_path):
    paths = [
        *shared.glob("third-party/files/*.xml"),
        *shared.glob("reference/mpeg7audioenc/dog*.xml"),
    ]
    for number, path in enumerate(paths):
        try:
            description = read(path)
        except InputError:
            continue
        for name, each in (("copy", description), ("small", rescale(description, 16))):
            each.write(tmp_path / f"{name}{number}.xml")
            assert read(tmp_path / f"{name}{number}.xml") == each, path.name


@EDITIONS
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_generated_documents_come_back_whole(edition, seed, official_schema, tmp_path):
    source, copy, schema = tmp_path / "in.xml", tmp_path / "out.xml", official_schema(edition)
    compared = 0
    for root in generated(edition, seed, source):
        if not schema.validate(root):
            continue
        description = read(source)
        small = description
        # A scale must be a multiple of the ratios that are there already.
        if (ratio := 2 * math.lcm(*map(int, root.xpath("//@ratio")))) < 10**9:
            small = rescale(description, ratio)
        for each, series in ((description, True), (small, False)):
            each.write(copy)
            schema.assertValid(etree.parse(copy))
            expected = unmended(outline(source, series=series), description)
            assert unmended(outline(copy, series=series), description) == expected
            compared += 1
            copy.unlink()
    assert compared > 300


@EDITIONS
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_additions_to_generated_documents_stand_in_the_right_place(
    edition, seed, official_schema, tmp_path
):
    source, copy, schema = tmp_path / "in.xml", tmp_path / "out.xml", official_schema(edition)
    edited = 0
    names = ["AudioSegmentType", "AudioVisualSegmentType", "AudioType", "MediaDescriptionType"] * 20
    for root in generated(edition, seed, source, names):
        if not schema.validate(root):
            continue
        description = read(source)
        part = Segment(description.start, 1, annotations=[Annotation("new")], criteria="mine")
        changed = replace(
            description.with_annotations(Annotation("dog", keyword=True)),
            segments=(part, *description.segments),
            creation=replace(
                description.creation or Creation(""),
                title="T",
                rights="R",
                genre="G",
                creators=[Creator("N", "composer")],
                date="1999",
            ),
            media=replace(description.media or Media(), uri="a.wav", channels=2, file_size=9),
            notes=(*description.notes, "a note"),
            settings={**description.settings, "mine": "1"},
        ).with_series(Series("power", [1, 2], hop=0.5, start=description.start))
        changed.write(copy)
        schema.assertValid(etree.parse(copy))
        back = read(copy)
        # A programme has its series in a sound track, which is read as one more segment.
        segments = [each for each in back.segments if each in changed.segments]
        assert replace(back, tool=changed.tool, segments=segments) == changed
        copy.unlink()
        edited += 1
    assert edited > 20


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_damaged_descriptions_raise_only_the_library_s_errors(seed, tmp_path):
    source, copy = tmp_path / "in.xml", tmp_path / "out.xml"
    describe(tone(0.6)[:26000], 44100, descriptors="all", schema_version=2004).write(source)
    stored = Path(__file__).parent.parent / "stored/version-1"
    maker, written = generator(2004, seed), 0
    for path in (source, stored / "melody-scaled.xml.gz", stored / "mfcc-model.xml.gz"):
        original = b"".join(file_blocks(path))
        for _ in range(40):
            root = etree.fromstring(original)
            for _ in range(maker.random.randint(1, 3)):
                with suppress(ValueError):
                    maker.damage(root)
            root.getroottree().write(damaged := tmp_path / "damaged.xml")
            with suppress(InputError):
                description = read(damaged)
                # What was wrong already is no reason to refuse it.
                description.write(copy)
                copy.unlink()
                written += 1
                with suppress(Mpeg7AudioError):
                    rescale(description, "4s").write(copy)
                    copy.unlink()
    assert written > 100


def test_a_histogram_that_lacks_a_state_is_kept_as_xml(tmp_path):
    histogram = descriptor(
        "SoundModelStateHistogram",
        "<RelativeFrequency>0.5</RelativeFrequency><StateRef>#b</StateRef>"
        "<RelativeFrequency>0.5</RelativeFrequency><SoundModelRef>m.xml</SoundModelRef>",
    )
    source = saved(tmp_path, audio(power() + histogram))
    description = read(source)
    assert list(description) == ["power"]
    assert "state_histogram has 2 values, but StateRef names 1" in "".join(description.corrections)
    rescale(description, 2).write(tmp_path / "out.xml")
    assert outline(tmp_path / "out.xml", series=False) == outline(source, series=False)


@pytest.mark.parametrize("name", ["bird", "melody-scaled", "model", "mfcc-model", "best-model"])
def test_our_own_documents_come_back_byte_for_byte(name):
    path = Path(__file__).parent.parent / f"stored/version-1/{name}.xml.gz"
    whole = b"".join(file_blocks(path))
    assert b"".join(serialize(read(path))) == whole[: whole.index(b"</Mpeg7>\n") + 9]
