"""`search` and `Index`"""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.errors import UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.options import parsers, verbs
from mpeg7audio.options.option import chosen, takes
from mpeg7audio.retrieval.entry import Query, histogram_of, sound_query
from mpeg7audio.retrieval.searching import Match, Searcher
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.describing import Source, as_signal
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

    @takes(*verbs.SEARCH)
    def search(
        self,
        query: Source | Iterable[Source] | None = None,
        sample_rate: float | None = None,
        *,
        identify: bool = False,
        top: int | None = None,
        label: str | None = None,
        model: "Model | StrPath | None" = None,
        jobs: int | None = None,
        progress: Progress | None = None,
        watch: Watch | None = None,
    ) -> OneOrMany[list[Match]]:
        """The entries that sound most like a recording, description or array, best first.

        A folder or a list of queries gives Results, with a list of matches for each.
        """
        if query is None:
            if label is None or identify or model:
                raise UsageError("give a query, or a label alone to list its entries")
            return self.labelled(label, top)
        if model is not None:
            from mpeg7audio.verbs.model import as_model

            if identify:
                raise UsageError("identify uses no model; choose one or the other")
            model = as_model(model)

        # Workers prepare the queries, and only this process holds the index.
        def answer(prepared: Query) -> list[Match]:
            return self.answer(prepared, top or verbs.TOP.default, label)

        batch = Batch(query, SOUNDS, jobs, progress, watch, objects=(object,))
        return batch.values(partial(_prepared, model, identify, sample_rate), then=answer)


def _prepared(
    model: "Model | None", identify: bool, rate: float | None, source: Input, threads: int
) -> Query:
    if model:
        return histogram_of(model.annotate(model.describe(source, rate, jobs=threads)))
    descriptors = "envelope,signature" if identify else "envelope"
    return sound_query(as_signal(source, {"descriptors": descriptors}, rate, threads), identify)


@takes(*verbs.SEARCH)
def search(
    index: StrPath,
    query: Source | Iterable[Source] | None = None,
    sample_rate: float | None = None,
    *,
    identify: bool = False,
    top: int | None = None,
    label: str | None = None,
    model: "Model | StrPath | None" = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[list[Match]]:
    """Open an index, and find the entries that sound most like a query, best first.

    A query is a recording, a description or an array. A folder or a list of them gives Results,
    with a list of matches for each.

    >>> mpeg7audio.search("sounds.index", "samples/bell.wav", top=1)[0].file.split("/")[2]
    'bell'
    """
    options = chosen(verbs.SEARCH, locals())
    with Index(index) as opened:
        return opened.search(query, **options)
