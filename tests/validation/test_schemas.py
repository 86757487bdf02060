"""Schemas beside other threads, in forked workers, in odd folders, and as a guest of the host."""

import os
import shutil
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from lxml import etree

import mpeg7audio
from mpeg7audio import UsageError, validate
from mpeg7audio.document.names import NAMESPACES
from mpeg7audio.document.schema import XSD, SchemaPool, schema_path
from mpeg7audio.validation.choosing import check_usable
from tests.documents import audio, media_time, parts, saved
from tests.recordings import tone

INVALID = audio("<Bogus/>" + media_time())
SCHEMAS = Path(schema_path(2001)).parent


def rules(path, schema=None):
    return [finding.rule for finding in validate(path, schema=schema).findings]


def importing(folder, *imports):
    """A schema that only imports others, each given as a namespace and a location."""
    lines = [f'<import namespace="{name}" schemaLocation="{place}"/>' for name, place in imports]
    text = f'<schema xmlns="{XSD}" targetNamespace="urn:own">{"".join(lines)}</schema>'
    return saved(folder, text, "profile.xsd")


def run_python(script, folder):
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    return done.stdout, done.stderr


@pytest.fixture
def hasty_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def test_a_copy_is_lent_to_one_thread_at_a_time_and_outlives_it():
    pool, together = SchemaPool(object), threading.Barrier(3)

    def borrow(_):
        with pool.borrow() as copy:
            together.wait(10)
            return copy

    rounds = []
    for _ in range(2):
        with ThreadPoolExecutor(3) as threads:
            rounds.append(set(threads.map(borrow, range(3))))
    assert len(rounds[0]) == 3
    assert rounds[1] == rounds[0]


def test_an_invalid_document_is_invalid_beside_writing_threads(tmp_path):
    path = saved(tmp_path, INVALID)
    assert rules(path) == ["unknown-element"]
    description = mpeg7audio.describe(tone(0.1), 44100, descriptors="mfcc")
    finished = threading.Event()

    def keep_validating():
        while not finished.is_set():
            # This writes the description, with the same schema as the validator's.
            assert validate(description).findings == ()

    with ThreadPoolExecutor(2) as threads:
        writers = [threads.submit(keep_validating) for _ in range(2)]
        try:
            verdicts = {validate(path).status for _ in range(1000)}
        finally:
            finished.set()
    assert verdicts == {"invalid"}
    assert [writer.exception() for writer in writers] == [None, None]


@pytest.mark.parametrize("schema", [None, schema_path(2001)], ids=["ours", "a user's"])
def test_threads_that_explain_faults_each_get_their_own(schema, tmp_path, hasty_threads):
    def findings(number):
        # No two values are alike, so no verdict comes from a cache. Every second one is wrong.
        durations = [f"PT{number}M{count}{'SX'[count % 2]}" for count in range(200)]
        text = audio(parts(*(media_time(duration=each) + "\n" for each in durations)))
        report = validate(saved(tmp_path, text, f"{number}.xml"), schema=schema)
        return [(finding.rule, finding.line) for finding in report.findings]

    first = 100 if schema else 0
    with ThreadPoolExecutor(4) as threads:
        for found in threads.map(findings, range(first, first + 12)):
            assert found == [("invalid-value", line) for line in range(4, 204, 2)]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_can_compile_the_first_schemas_of_a_process_at_once(tmp_path):
    shutil.copytree(SCHEMAS, tmp_path, dirs_exist_ok=True)
    importing(tmp_path, (NAMESPACES[2001], "unfetchable://elsewhere/mpeg7-2001.xsd"))
    saved(tmp_path, audio(media_time()))
    # lxml and libxml2 have races that a process runs only once, so each trial is a new worker.
    script = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from mpeg7audio import validate

def trial(_):
    with ThreadPoolExecutor(4) as threads:
        reports = threads.map(lambda _: validate("in.xml", schema="profile.xsd"), range(4))
        return {report.status for report in reports}

with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
    print(set().union(*pool.map(trial, range(30), chunksize=1)))
"""
    assert run_python(script, tmp_path) == ("{'valid'}\n", "")


def test_a_missing_import_gives_no_warning_and_the_filters_are_never_touched(tmp_path, monkeypatch):
    ours = Path(schema_path(2001)).as_uri()
    schema = importing(tmp_path, (NAMESPACES[2001], ours), ("urn:lost", "lost.xsd"))
    with warnings.catch_warnings(action="error"), monkeypatch.context() as patch:
        patch.delattr(warnings, "catch_warnings")
        assert rules(saved(tmp_path, INVALID), schema) == ["unknown-element"]


def test_a_schema_can_be_tried_without_a_document(tmp_path):
    check_usable([schema_path(2001)])
    with pytest.raises(UsageError, match=r"s\.xsd cannot be used as a schema"):
        check_usable([saved(tmp_path, etree.tostring(etree.Element("a")), "s.xsd")])


def test_ours_and_a_users_schema_load_from_a_folder_with_any_name(tmp_path):
    folder = tmp_path / "a%20b c#d 100% é日"
    package = Path(mpeg7audio.__file__).parent
    shutil.copytree(package, folder / "mpeg7audio", ignore=shutil.ignore_patterns("schemas"))
    shutil.copytree(SCHEMAS, folder / "mpeg7audio/schemas")
    shutil.copytree(SCHEMAS, folder / "theirs")
    importing(folder / "theirs", (NAMESPACES[2001], "unfetchable://elsewhere/mpeg7-2001.xsd"))
    saved(folder, INVALID)
    script = """
import os, numpy, mpeg7audio, mpeg7audio.schemas
assert os.path.samefile(mpeg7audio.schemas.__path__[0], "mpeg7audio/schemas")
mpeg7audio.describe(numpy.ones(800), 8000, descriptors="mfcc").write("good.xml")
good = open("good.xml").read()
open("extended.xml", "w").write(good.replace("<MediaTime>", "<Bogus/><MediaTime>"))
for name, schema in [
    ("extended.xml", None),
    ("extended.xml", "theirs/mpeg7-2001.xsd"),
    ("in.xml", "theirs/profile.xsd"),
]:
    print(*(each.rule for each in mpeg7audio.validate(name, schema=schema).findings))
"""
    assert run_python(script, folder) == ("unknown-element\n" * 3, "")
