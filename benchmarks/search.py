"""Indexing and likeness: speed with `python -m benchmarks search`, and accuracy when run alone."""

import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

import mpeg7audio
from benchmarks.excerpts import labelled
from benchmarks.harness import Bench, Timing
from mpeg7audio.errors import OutputError
from mpeg7audio.retrieval.entry import Entry, entry_of
from mpeg7audio.retrieval.origins import Origin
from mpeg7audio.retrieval.scale import DEVIATIONS
from mpeg7audio.retrieval.similarity import STORED
from mpeg7audio.retrieval.store import Store


def write_index(path, named_entries):
    """An index of entries that have no files."""
    if not path.exists():
        path.touch()
        with closing(Store(path, OutputError)) as store, store.writing():
            for name, each in named_entries:
                store.add(Origin(name.encode(), name.encode(), "", None), each)
    return path


def entry(description):
    return entry_of(description, description)


def run(bench):
    random = np.random.default_rng(0)
    folder = bench.shared / "datasets/esc10"
    files = [row["file"] for row in labelled(folder)][:: bench.size(1, 40)]
    _indexing(bench, files)

    clips = [entry(mpeg7audio.describe(file, descriptors="envelope")) for file in files]
    count = bench.size(100_000, 1000)
    # Each entry is a real clip with its statistics moved a little.
    moved = (
        (f"{number}.ogg", _moved(clips[number % len(clips)], random)) for number in range(count)
    )
    index = write_index(bench.folder / f"{count}.index", moved)
    with mpeg7audio.Index(index) as opened:
        opened.search(files[0])
        ours = bench.call(lambda: opened.search(files[1]), 10)
    job = f"Similar to a 5 s file, {count:,} entries"
    bench.compare(f"{job}, index open", ours, "limit", Timing(0.05), at_most=1)
    ours = bench.command("search", index, files[1])
    bench.compare(f"{job}, whole process", ours, "import numpy", bench.numpy_import)


def _moved(entry: Entry, random) -> Entry:
    vector = np.frombuffer(entry.statistics, STORED) + random.normal(0, DEVIATIONS / 3)
    return entry._replace(statistics=vector.astype(STORED).tobytes())


def _indexing(bench, files):
    index = bench.folder / "clips.index"
    describing = bench.command("describe", *files, "-o", bench.folder / "clips", "--force")
    ours = bench.command("index", *files, "-o", index, before=lambda: index.unlink(True))
    bench.compare(f"Index {len(files)} clips of 5 s", ours, "describe them", describing)
    ours = bench.command("index", *files, "-o", index)
    bench.compare("The same again, with nothing to do", ours, "import numpy", bench.numpy_import)


def precision(rows, column, held_out, scratch):
    """Precision at 5 for each value of `column`, with an index of all the other rows."""
    labels = {row["file"]: row["label"] for row in rows}
    index = scratch / f"{len(rows)}-{column}.index"
    mpeg7audio.index(labels, index)
    for value in held_out:
        queries = [row["file"] for row in rows if row[column] == value]
        mpeg7audio.index(queries, index, remove=True)
        with mpeg7audio.Index(index) as opened:
            right = [
                labels[match.file] == labels[query]
                for query in queries
                for match in opened.search(query, top=5)
            ]
        yield sum(right) / (5 * len(queries))
        mpeg7audio.index(queries, index)


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        datasets = Bench(scratch).shared / "datasets"
        for data, column, held_out in (
            ("esc10", "fold", "12345"),
            ("four-keys", "fold", "12345"),
            ("spoken-digits", "split", ["test"]),
            ("spoken-digits", "speaker", None),
        ):
            rows = labelled(datasets / data)
            held_out = held_out or sorted({row[column] for row in rows})
            shares = list(precision(rows, column, held_out, scratch))
            print(f"{data} by {column}: {np.mean(shares):.3f}", np.round(shares, 3), flush=True)


if __name__ == "__main__":
    main()
