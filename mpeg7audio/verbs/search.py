"""`search` and `Index`"""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch, Work
from mpeg7audio.errors import UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.options import parsers, searching
from mpeg7audio.options.option import chosen, takes
from mpeg7audio.retrieval.entry import (
    Histogram,
    Query,
    Sought,
    histogram_of,
    identity_query,
    likeness_query,
)
from mpeg7audio.retrieval.matches import Match
from mpeg7audio.retrieval.searching import Searcher
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.describing import Source, as_signal
from mpeg7audio.verbs.duplicates import duplicates_in
from mpeg7audio.verbs.inputs import SOUNDS, Batch, OneOrMany

if TYPE_CHECKING:
    from mpeg7audio.verbs.model import Model


class Index(Searcher):
    """An index file, open for many queries. It sees later changes, and threads may share it.

    >>> with mpeg7audio.Index("sounds.index") as sounds:
    ...     len(sounds), sounds.search("samples/classes/rain/1.wav")[0].score
    (18, 1.0)
    """

    def __init__(self, path: StrPath) -> None:
        super().__init__(parsers.path(path, "the index"))

    @takes(*searching.SEARCH)
    def search(
        self,
        query: Source | Iterable[Source] | None = None,
        sample_rate: float | None = None,
        *,
        identify: bool = False,
        duplicates: bool = False,
        threshold: float | None = None,
        top: int | None = None,
        label: str | None = None,
        model: "Model | StrPath | None" = None,
        jobs: int | None = None,
        progress: Progress | None = None,
        watch: Watch | None = None,
    ) -> OneOrMany[list[Match]]:
        """The entries that sound most like a recording, description or array, best first.

        A folder or a list of queries gives Results, with a list of matches for each. So does
        `duplicates`, for which each entry is a query.
        """
        if threshold is not None and not (identify or duplicates):
            raise UsageError("threshold goes with identify or duplicates")
        if model is not None and (identify or duplicates):
            raise UsageError("identify and duplicates use no model; choose one or the other")
        factor = threshold or searching.THRESHOLD.default
        if duplicates:
            if query is not None:
                raise UsageError("duplicates takes each entry as a query; for others, use identify")
            with closing(self.snapshot()) as store:
                return duplicates_in(store, top, label, factor, jobs, progress, watch)
        if query is None:
            if label is None or identify or model:
                raise UsageError("give a query, a label alone to list its entries, or duplicates")
            return self.labelled(label, top)

        # Workers prepare the queries, and only this process holds the index.
        def answer(prepared: Query) -> list[Match]:
            if prepared is None:
                return []
            if isinstance(prepared, Sought):
                return self.sources(prepared, top, label, factor, jobs)
            if isinstance(prepared, Histogram):
                return self.same_states(prepared, top or searching.USUAL_TOP, label)
            return self.similar(prepared, top or searching.USUAL_TOP, label)

        batch = Batch(query, SOUNDS, jobs, progress, watch, objects=(object,))
        return batch.values(self._preparation(identify, model, sample_rate), then=answer)

    def _preparation(
        self, identify: bool, model: "Model | StrPath | None", rate: float | None
    ) -> Work[Query]:
        if identify:
            return partial(_sought, self.outdated > 0, rate)
        if model is None:
            return partial(_statistics, rate)
        from mpeg7audio.verbs.model import as_model

        return partial(_histogram, as_model(model), rate)


def _sought(with_excerpt: bool, rate: float | None, source: Input, threads: int) -> Query:
    needs = {"descriptors": "envelope,signature" if with_excerpt else "envelope"}
    return identity_query(as_signal(source, needs, rate, threads), with_excerpt)


def _statistics(rate: float | None, source: Input, threads: int) -> Query:
    return likeness_query(as_signal(source, {"descriptors": "envelope"}, rate, threads))


def _histogram(model: "Model", rate: float | None, source: Input, threads: int) -> Query:
    return histogram_of(model.annotate(model.describe(source, rate, jobs=threads)))


@takes(*searching.SEARCH)
def search(
    index: StrPath,
    query: Source | Iterable[Source] | None = None,
    sample_rate: float | None = None,
    *,
    identify: bool = False,
    duplicates: bool = False,
    threshold: float | None = None,
    top: int | None = None,
    label: str | None = None,
    model: "Model | StrPath | None" = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[list[Match]]:
    """Open an index, and find the entries that sound most like a query, best first.

    A query is a recording, a description or an array. A folder or a list of them gives Results,
    with a list of matches for each. So does `duplicates`, for which each entry is a query.

    >>> mpeg7audio.search("sounds.index", "samples/bell.wav", top=1)[0].file.split("/")[2]
    'bell'
    """
    options = chosen(searching.SEARCH, locals())
    with Index(index) as opened:
        return opened.search(query, **options)
