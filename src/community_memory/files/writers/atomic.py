"""Write beside the target, then rename: a reader finds the old file or the new, each whole.

What is written is a team's knowledge, so only its user may read it, whatever it replaces.
"""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing_file(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():
        with path.open("wb") as device:  # A pipe or a device, which a rename would destroy.
            yield device
        return
    target = Path(os.path.realpath(path))  # Through a link, which stays a link.
    draft = _draft_beside(target)
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def creating_folder(path: Path) -> Iterator[Path]:
    """A folder to write in. A new one appears only when it is complete."""
    if path.exists():
        yield path
        return
    draft = _draft_beside(path)
    draft.mkdir(0o700)
    try:
        yield draft
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".community-memory-{secrets.token_hex(6)}.part")
