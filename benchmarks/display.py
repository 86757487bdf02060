"""`export` and `show`: speed beside pandas and matplotlib, flat memory, and the pages."""

import sys
from functools import partial

import matplotlib.figure
import numpy as np
import pandas as pd
import pyarrow.csv

import mpeg7audio
from benchmarks import browser
from benchmarks.harness import Timing
from mpeg7audio.plots.page.collection import Listed, collection_page

PAGE_MEGABYTES = 10
OPENING, FRAME = Timing(2), Timing(1 / 30)

# Seconds from the request until the plots on screen are painted.
UNTIL_PAINTED = """
const seen = timeline.plots.filter(plot => plot.area.getBoundingClientRect().top < innerHeight);
const frame = () => new Promise(requestAnimationFrame);
return Promise.all(seen.map(plot => plot.load())).then(frame).then(frame)
    .then(() => performance.now() / 1000);
"""
# The mean seconds of a frame, while zooming from the whole to a few frames of the description.
ZOOMING = """return (async () => {
    const began = performance.now();
    for (let step = 0; step < 80; step++) {
        timeline.view.zoom(1.15, 0.3);
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - began) / 1000 / 80;
})();"""
# Seconds until a click on the first heading, which sorts by name, has been laid out.
SORTING = """
const began = performance.now();
document.querySelector("#columns button").click();
document.body.offsetHeight;
return (performance.now() - began) / 1000;
"""

# What a user would write without this package: the envelope and projection of each file, as CSV.
BY_HAND = """
import sys, pathlib, numpy as np, pandas as pd
from lxml import etree
source, output = map(pathlib.Path, sys.argv[1:])
with open(output, "w") as file:
    for path in sorted(source.rglob("*.xml")) if source.is_dir() else [source]:
        for raw in etree.parse(path, etree.XMLParser(huge_tree=True)).iter("{*}Raw"):
            width = int(raw.getparent().get("vectorSize", 1))
            values = np.fromstring(raw.text, np.float32, sep=" ").reshape(-1, width)
            pd.DataFrame(values).to_csv(file)
"""


def run(bench):
    description = mpeg7audio.read(bench.description(bench.size(600, 5)))
    in_python(bench, description)
    commands(bench)
    pages(bench)
    if not bench.quick and browser.is_installed():
        in_browser(bench)


def in_python(bench, description):
    """Writing alone, from arrays in memory. The peers write the values and times and no more."""
    length = f"{float(description.duration):g} s"
    envelope = description["envelope"]

    def frame():
        return pd.DataFrame(envelope.values, envelope.times).rename(columns=str)

    def save_arrays(path):
        np.savez(path, envelope.values, envelope.times, envelope.band_edges)

    peers = {
        "csv": ("pandas to_csv", lambda path: frame().to_csv(path)),
        "json": ("pandas to_json", lambda path: frame().to_json(path, orient="split")),
        "parquet": ("pandas to_parquet", lambda path: frame().to_parquet(path)),
        "npz": ("np.savez", save_arrays),
    }
    for suffix, (peer, write) in peers.items():
        path = bench.folder / f"export.{suffix}"
        theirs = bench.call(partial(write, bench.folder / f"peer.{suffix}"))
        for wide in (False, True) if suffix in ("csv", "parquet") else (False,):
            call = partial(mpeg7audio.export, description, path, descriptors="envelope", wide=wide)
            form = f"wide {suffix}" if wide else suffix
            job = f"export() an envelope of {length} to {form}"
            bench.compare(
                job, bench.call(call), peer, theirs, faster=2 if suffix == "csv" else None
            )

    path = bench.folder / "export.csv"
    call = partial(mpeg7audio.export, description, path, descriptors="envelope", wide=True)
    other = bench.folder / "peer.csv"
    arrow = bench.call(lambda: pyarrow.csv.write_csv(pyarrow.Table.from_pandas(frame()), other))
    bench.compare("export() it to wide csv", bench.call(call), "pyarrow write_csv", arrow)

    def image():
        figure = matplotlib.figure.Figure((10, 2.7), 110)
        levels = 10 * np.log10(envelope.values.T + 1e-20)
        figure.colorbar(figure.add_subplot().imshow(levels, aspect="auto", origin="lower"))
        figure.savefig(bench.folder / "peer.png")

    call = partial(mpeg7audio.show, description, bench.folder / "show.png", descriptors="envelope")
    bench.compare("show() it as a PNG", bench.call(call), "matplotlib imshow", bench.call(image))


def commands(bench):
    by_hand = sys.executable, "-c", BY_HAND
    peer = "lxml and pandas, to CSV"
    archive = bench.folder / "to-export"
    archive.mkdir(exist_ok=True)
    clip, count = bench.description(5).read_bytes(), bench.size(1000, 4)
    for number in range(count):
        (archive / f"{number}.xml").write_bytes(clip)
    seconds = bench.size(3600, 10)
    hour = bench.description(seconds)
    for name, source in ((f"{count} descriptions of 5 s", archive), (f"{seconds} s", hour)):
        theirs = bench.process(*by_hand, source, "peer.csv", repeats=1)
        for output in (["out.npz"], ["out.json"], ["out.parquet"], ["out.csv", "--wide"]):
            ours = bench.command("export", source, "-o", *output, repeats=2)
            job, target = f"export {name} to {' '.join(output)}", 2 if "--wide" in output else None
            bench.compare(job, ours, peer, theirs, faster=target)


def pages(bench):
    """The size is in the job's name, and the time stands beside validating the same document."""
    seconds = bench.size(3600, 10)
    everything = bench.folder / "everything.xml"
    bench.command("describe", bench.audio(seconds), "-d", "all", "-o", everything, repeats=1)
    for name, document in (("default", bench.description(seconds)), ("all", everything)):
        ours = bench.command("show", document, "-o", "page.html")
        megabytes = (bench.folder / "page.html").stat().st_size / 1e6
        job = f"show {seconds} s, {name} descriptors, as a page of {megabytes:.2f} MB"
        job += f" (target < {PAGE_MEGABYTES} MB)"
        bench.missed += [job] * (megabytes >= PAGE_MEGABYTES)
        bench.compare(job, ours, "validate", bench.command("validate", document))


def in_browser(bench):
    """The last page of `pages`, and the table of a collection, each beside its target."""
    random = np.random.default_rng(0)
    rows = (
        Listed(f"box {n % 97}/{n}.wav", ["clipped"] * (n % 2), {"loudness": random.normal(-23, 5)})
        for n in range(10_000)
    )
    table = bench.folder / "collection.html"
    table.write_text(collection_page("Collection", rows, {"loudness": "LUFS"}), "utf-8")
    page = bench.folder / "page.html"
    jobs = (
        ("open that page in Chromium", page, UNTIL_PAINTED, "the target", OPENING),
        ("zoom it, for each frame", page, ZOOMING, "30 frames a second", FRAME),
        ("open a table of 10,000", table, "return performance.now() / 1000", "the target", OPENING),
        ("sort it by name", table, SORTING, "half a second", Timing(0.5)),
    )
    with browser.chromium() as chromium:
        for job, path, script, name, target in jobs:
            times = []
            for _ in range(3):
                chromium.get("about:blank")
                chromium.get(path.resolve().as_uri())
                times.append(chromium.execute_script(script))
            bench.compare(job, Timing(min(times)), name, target, at_most=1)
