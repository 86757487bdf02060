"""`Description.write`"""

from mpeg7audio.batch.outputs import whole_file
from mpeg7audio.description.description import Description
from mpeg7audio.document.seal import sealed
from mpeg7audio.document.writing.draft import InvalidOutputError
from mpeg7audio.document.writing.writer import serialize
from mpeg7audio.errors import OutputError
from mpeg7audio.files import StrPath


def write(
    description: Description, path: StrPath, *, force: bool = False, jobs: int | None = None
) -> None:
    """Write a description. Every byte has passed the schema before the file has its name."""
    try:
        with whole_file(path, [description.source, description.model_source]) as file:
            file.writelines(sealed(serialize(description, jobs=jobs)))
    except InvalidOutputError as error:
        raise OutputError(path, str(error)) from error
