"""Every command and its Python call on tiny inputs, against importing NumPy."""

from functools import partial
from pathlib import Path

import mpeg7audio

CLASSES = Path(__file__).parent.parent / "samples/classes"
FLOOR = "importing NumPy"


def run(bench):
    clip, document = bench.audio(5), bench.description(5)
    model, index, xml, csv, page = (
        bench.folder / f"tiny{suffix}"
        for suffix in ("-model.xml", ".index", ".xml", ".csv", ".html")
    )

    def clear():
        for path in (xml, csv, page):
            path.unlink(missing_ok=True)

    def index_afresh():
        index.unlink(missing_ok=True)
        mpeg7audio.index(CLASSES, index)

    def row(name, arguments, call, at_most=None, before=clear):
        ours = bench.command(*arguments, repeats=9 if at_most else 3, before=before)
        bench.compare(f"`{arguments[0]}`{name}", ours, FLOOR, bench.numpy_import, at_most=at_most)
        if call:
            call()
            bench.compare(f"`{arguments[0]}()`{name}", bench.call(call), FLOOR, bench.numpy_import)

    sound, text, clips = ", 5 s WAV", ", 5 s description", ", 18 clips of 1 s"
    row("", ["--help"], None, 2)
    row(sound, ["describe", clip, "-o", xml], lambda: mpeg7audio.describe(clip).write(xml), 4.5)
    row(text, ["validate", document], partial(mpeg7audio.validate, document), 3)
    row(text, ["repair", document, "-o", xml], partial(mpeg7audio.repair, document, xml))
    row(
        text,
        ["rescale", document, "--scale", "1s", "-o", xml],
        lambda: mpeg7audio.rescale(document, "1s").write(xml),
    )
    row(clips, ["train", CLASSES, "-o", model], lambda: mpeg7audio.train(CLASSES).write(model))
    row(clips, ["evaluate", CLASSES], partial(mpeg7audio.evaluate, CLASSES))
    row(sound, ["classify", model, clip], partial(mpeg7audio.classify, model, clip))
    row(
        sound,
        ["segment", model, clip, "-o", xml],
        lambda: mpeg7audio.segment(model, clip).write(xml),
    )
    row(clips, ["index", CLASSES, "-o", index], index_afresh, before=partial(index.unlink, True))
    row(sound, ["search", index, clip], partial(mpeg7audio.search, index, clip))
    row(sound, ["qc", clip, "--fail-on", "none"], partial(mpeg7audio.qc, clip))
    row(text, ["export", document, "-o", csv], partial(mpeg7audio.export, document, csv))
    row(text, ["show", document, "-o", page], partial(mpeg7audio.show, document, page))
