"""`search` for duplicates: each entry of an index as a query for the others."""

import os
from contextlib import closing

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Outcome, Results, Watch
from mpeg7audio.batch.run import run
from mpeg7audio.errors import InputError
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.retrieval import labels
from mpeg7audio.retrieval.identifying.sources import Sharing, Sources, both_ways
from mpeg7audio.retrieval.matches import Hit, Match
from mpeg7audio.retrieval.searching import matches_of, outlines_of, ranked
from mpeg7audio.retrieval.store import Store
from mpeg7audio.threads import Progress

OUTDATED = "its entry is of format 1, which cannot be compared with others; index it again"


def duplicates_in(
    store: Store,
    top: int | None,
    label: str | None,
    threshold: float,
    jobs: int | None,
    progress: Progress | None,
    watch: Watch | None,
) -> Results[list[Match]]:
    """The matches of every entry, in the order of their names. With `label`, of those with it."""
    outcomes: list[Outcome[list[Match]]] = []
    with store.reading(), single_threaded_blas():
        files = store.files()
        allowed = set(files if label is None else labels.entries_with(store, label))
        outdated = {entry for (entry,) in store.execute("SELECT entry FROM traces")}
        hits = _hits(store, files, threshold, jobs, progress)
        for entry in sorted(allowed, key=files.__getitem__):
            source = Input(files[entry], os.path.basename(files[entry]), named=True)
            if entry in outdated:
                outcomes.append(Outcome(source, error=InputError(source, OUTDATED)))
            else:
                theirs = (hit for hit in hits.get(entry, ()) if hit.entry in allowed)
                outcomes.append(Outcome(source, matches_of(store, ranked(theirs, top))))
            if watch:
                watch(outcomes[-1])
    return Results(outcomes)


def _hits(
    store: Store,
    files: dict[int, str],
    threshold: float,
    jobs: int | None,
    progress: Progress | None,
) -> dict[int, list[Hit]]:
    outlines = outlines_of(store)
    sources = Sources(outlines, store.piece, threshold)

    def compare(source: Input, threads: int) -> tuple[int, Sharing]:
        return outlines.entries[source.held], sources.with_earlier(source.held, threads)

    owners = [Input(files[each], "", held=owner) for owner, each in enumerate(outlines.entries)]
    with closing(run(compare, owners, jobs=jobs, progress=progress)) as outcomes:
        return both_ways(outcome.result() for outcome in outcomes)
