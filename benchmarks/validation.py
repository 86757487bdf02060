"""`validate`, content rules included, beside xmllint and xmlschema, which check only the schema."""

import gzip
import shutil

import xmlschema

import mpeg7audio
from benchmarks.harness import RATE
from mpeg7audio.document.schema import schema_path

# xmllint gets our schema, which it compiles faster than ISO's and without the network.
XMLLINT = ("xmllint", "--noout", "--schema", schema_path(2001))


def run(bench):
    one_large_document(bench)
    many_small_documents(bench)
    many_faults(bench)
    one_invalid_document(bench)
    one_text_node(bench)
    refusals(bench)


def one_large_document(bench):
    seconds = bench.size(3600, 20)
    path = bench.description(seconds)
    ours = bench.command("validate", path)
    job = f"validate {seconds} s"
    bench.compare(job, ours, "xmllint", bench.process(*XMLLINT, path), at_most=2, megabytes=300)

    # xmlschema would take minutes, and its time is proportional to the count of numbers.
    part = bench.size(120, 2)
    schema, short = xmlschema.XMLSchema(schema_path(2001)), str(bench.description(part))
    slow = bench.call(lambda: schema.validate(short), 1) * (seconds / part)
    bench.compare(job, ours, f"xmlschema, scaled from {part} s", slow, faster=20)

    tenth = bench.command("validate", bench.description(seconds / 10))
    bench.compare(job, ours, "ten times a tenth of it", tenth * 10, at_most=1.2)


def many_small_documents(bench):
    count, folder = bench.size(5000, 40), bench.folder / "small-documents"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for index in range(count):
        if index < 20:
            description = mpeg7audio.describe(bench.samples(0.5, index), sample_rate=RATE)
            description.write(folder / f"{index}.xml")
        else:
            shutil.copy(folder / f"{index % 20}.xml", folder / f"{index}.xml")
    some = count // 10
    loop = 'n=$1; shift; for i in $(seq 0 $n); do "$@" small-documents/$i.xml || exit; done'
    each = bench.process("sh", "-c", loop, "sh", some - 1, *XMLLINT) * (count / some)
    peer = f"xmllint once for each, scaled from {some}"
    bench.compare(
        f"validate {count} files", bench.command("validate", folder), peer, each, faster=10
    )


def many_faults(bench):
    """Captions as Opencast writes them, with two faults in each."""

    def captions(count):
        caption = (
            "<AudioSegment><MediaTime><MediaRelTimePoint>T00:00:00:{}F100000</MediaRelTimePoint>"
            "</MediaTime><TextAnnotation><FreeTextAnnotation>word</FreeTextAnnotation>"
            "</TextAnnotation></AudioSegment>\n"
        )
        path = bench.folder / f"captions-{count}.xml"
        path.write_text(
            '<Mpeg7 xmlns="urn:mpeg:mpeg7:schema:2001" '
            'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
            '<DescriptionUnit xsi:type="AudioSegmentType"><TemporalDecomposition>'
            f"{''.join(map(caption.format, range(count)))}"
            "</TemporalDecomposition></DescriptionUnit></Mpeg7>"
        )
        return path

    count = bench.size(2000, 10)
    small, large = captions(count), captions(10 * count)
    usual = bench.command("repair", small, "-o", "repaired.xml") * 10
    ours = bench.command("repair", large, "-o", "repaired.xml")
    bench.compare(f"repair {20 * count} faults", ours, "ten times a tenth", usual, at_most=1.2)


def audio_segment(content):
    return (
        '<Mpeg7 xmlns="urn:mpeg:mpeg7:schema:2001" xmlns:mpeg7="urn:mpeg:mpeg7:schema:2001" '
        'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
        f'<DescriptionUnit xsi:type="AudioSegmentType">{content}</DescriptionUnit></Mpeg7>'
    )


def one_invalid_document(bench):
    """Explaining a fault needs the schema's structure, which a valid document never loads."""
    valid, invalid = bench.description(2), bench.folder / "invalid.xml"
    invalid.write_text(valid.read_text().replace("<MediaTime>", "<Oddity/><MediaTime>"))
    ours = bench.command("validate", invalid, statuses=(1,))
    usual = bench.command("validate", valid)
    bench.compare("validate an invalid 2 s", ours, "a valid one", usual, at_most=2)


def one_text_node(bench):
    """Other producers do not cut a long series into pieces."""
    seconds, path = bench.size(3600, 20), bench.folder / "one-text-node.xml"
    row = " ".join(f"{band * 1.2345678e-7:.7e}" for band in range(1, 35)) + "\n"
    rows = 100 * seconds
    path.write_text(
        audio_segment(
            '<AudioDescriptor xsi:type="AudioSpectrumEnvelopeType" octaveResolution="1/4">'
            f'<SeriesOfVector totalNumOfSamples="{rows}" vectorSize="34">'
            f'<Raw mpeg7:dim="{rows} 34">{row * rows}</Raw></SeriesOfVector></AudioDescriptor>'
        )
    )
    ours, peer = bench.command("validate", path), bench.process(*XMLLINT, "--huge", path)
    job = f"validate {seconds} s in one text node"
    bench.compare(job, ours, "xmllint --huge", peer, at_most=2, megabytes=300)


def refusals(bench):
    """A small file that unzips to 500 MB is refused about as fast as a small one is checked."""
    usual = bench.command("validate", bench.description(2))
    start, end = (gzip.compress(each.encode()) for each in audio_segment("@").split("@"))
    for name, piece in (("white space", b" "), ("tags", b"<a/>")):
        path = bench.folder / "too-much.xml.gz"
        path.write_bytes(start + gzip.compress(piece * (1_000_000 // len(piece))) * 500 + end)
        ours = bench.command("validate", path, statuses=(1,))
        bench.compare(
            f"refuse 500 MB of {name}", ours, "a valid 2 s", usual, at_most=4, megabytes=300
        )
