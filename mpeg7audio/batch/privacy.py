"""Who may read an output: nobody who could not read all of its sources."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from mpeg7audio.files import StrPath


@dataclass(frozen=True)
class Readers:
    """Besides the owner: everyone, or one group, or nobody."""

    everyone: bool = True
    group: int | None = None

    @classmethod
    def of(cls, sources: Iterable[StrPath]) -> "Readers":
        """Those who may read every one of these files."""
        groups: set[int | None] = set()
        for source in sources:
            with suppress(OSError):
                status = os.stat(source)
                if stat.S_ISREG(status.st_mode) and not status.st_mode & stat.S_IROTH:
                    groups.add(status.st_gid if status.st_mode & stat.S_IRGRP else None)
        if not groups:
            return cls()
        return cls(everyone=False, group=groups.pop() if len(groups) == 1 else None)

    def limit(self, mode: int) -> int:
        """A file's permissions, less those of anybody else."""
        if self.everyone:
            return mode
        return mode & ~stat.S_IRWXO if self.group is not None else mode & stat.S_IRWXU

    def restrict(self, path: str) -> None:
        """Take from a file the permissions of anybody else."""
        if self.everyone:
            return
        status = os.stat(path)
        mode = self.limit(stat.S_IMODE(status.st_mode))
        if self.group is not None and status.st_gid != self.group:
            try:
                os.chown(path, -1, self.group)
            except OSError:
                mode &= stat.S_IRWXU
        if mode != stat.S_IMODE(status.st_mode):
            # Some file systems have no permissions, and another user's file is theirs to change.
            with suppress(PermissionError):
                os.chmod(path, mode)
