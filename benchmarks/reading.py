"""`read` beside the script that a user would otherwise write: lxml and `np.fromstring`.

Then parts of long descriptions, beside all of them.
"""

import sys

import numpy as np
from lxml import etree

import mpeg7audio
from mpeg7audio.batch.contents import content_digest

UNCUT_START = """<Mpeg7 xmlns="urn:mpeg:mpeg7:schema:2001" xmlns:mpeg7="urn:mpeg:mpeg7:schema:2001"
xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><Description xsi:type="ContentEntityType">
<MultimediaContent xsi:type="AudioType"><Audio><AudioDescriptor xsi:type="AudioSpectrumEnvelopeType"
octaveResolution="1/4"><SeriesOfVector totalNumOfSamples="{frames}" vectorSize="34">
<Raw mpeg7:dim="{frames} 34">"""
UNCUT_END = """</Raw></SeriesOfVector></AudioDescriptor>
</Audio></MultimediaContent></Description></Mpeg7>"""


def by_hand(path):
    root = etree.parse(path, etree.XMLParser(huge_tree=True))
    fields = root.iter("{*}Raw", "{*}Mean", "{*}Variance")
    return [np.fromstring(field.text, np.float32, sep=" ") for field in fields]


def run(bench):
    for seconds in bench.size((5, 360, 3600), (5, 20)):
        path = bench.description(seconds)
        repeats = 30 if seconds < 60 else 3
        ours = bench.call(lambda path=path: mpeg7audio.read(path), repeats)
        theirs = bench.call(lambda path=path: by_hand(path), repeats)
        target = 2 if seconds > 60 else None
        bench.compare(f"read {seconds} s", ours, "lxml and np.fromstring", theirs, faster=target)
    for name, seconds in bench.size((("1 h", 3600), ("10 h", 36000)), (("20 s", 20),)):
        for layout, path in layouts(bench, seconds).items():
            in_parts(bench, f"{name}, {layout}", path, seconds)


def layouts(bench, seconds):
    """Our description, plain and gzipped, and one as others write them: with uncut lists."""
    plain, uncut = bench.description(seconds), bench.folder / f"{seconds}s-uncut.xml"
    gzipped = bench.folder / f"{seconds}s.xml.gz"
    bench.command("describe", bench.audio(seconds), "-o", gzipped, repeats=1)
    frames = 100 * seconds
    rows = "".join(
        " ".join(f"{value:.7E}" for value in row) + "\n"
        for row in np.random.default_rng(0).random((100, 34))
    )
    with uncut.open("w") as file:
        file.write(UNCUT_START.format(frames=frames))
        file.writelines([rows] * seconds)
        file.write(UNCUT_END)
    return {"plain": plain, "gzipped": gzipped, "one list": uncut}


def in_parts(bench, name, path, seconds):
    def script(line):
        return bench.process(
            sys.executable, "-c", f"from mpeg7audio import read, read_parts; {line}", repeats=1
        )

    file, middle = repr(str(path)), seconds // 2
    # At ten hours, one list is past the size that the parser takes.
    is_too_long = "uncut" in path.name and seconds > 3600
    peer, whole = "`read` of all", None if is_too_long else script(f"read({file})")
    if whole is None:
        peer, whole = "only reading the bytes", bench.call(lambda: content_digest(path), 1)
    jobs = {
        "`read` of 10 s": f"read({file}, time_range=({middle}, {middle + 10}))",
        "`read` of no series": f"read({file}, descriptors='none')",
        "`read_parts`": f"any(part is None for part in read_parts({file}))",
    }
    for job, line in jobs.items():
        bench.compare(f"{job}, {name}", script(line), peer, whole, megabytes=150)
