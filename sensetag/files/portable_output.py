"""File names and zip archives that are identical on every platform."""

import re
import zipfile
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import batched
from pathlib import Path
from typing import IO

_FRAGMENTS_PER_WRITE = 2000
_UNIX_SYSTEM = 3
_FILE_ATTRIBUTES = 0o644 << 16
_FASTEST_COMPRESSION = 1
_UNSAFE_NAME_PATTERN = re.compile(
    r"""
    [^\w\ .()+,-]                                      # a character outside the safe set
    | ^\.                                              # a leading dot
    | [.\ ]$                                           # a trailing dot or space
    | ^(?=(con|prn|aux|nul|com\d|lpt\d)\ *(\.|$))      # the position before a Windows device name
    """,
    re.IGNORECASE | re.VERBOSE,
)


def sanitize_file_name(text: str) -> str:
    """Return `text` as part of a file name that cannot leave its directory or name a Windows device."""
    return _UNSAFE_NAME_PATTERN.sub("_", text)


def _build_member_info(name: str) -> zipfile.ZipInfo:
    """Return a member header with no timestamp and no platform-dependent field."""
    member = zipfile.ZipInfo(name)
    member.compress_type = zipfile.ZIP_DEFLATED
    member.compress_level = _FASTEST_COMPRESSION
    member.create_system = _UNIX_SYSTEM
    member.external_attr = _FILE_ATTRIBUTES
    return member


def _write_fragments(file: IO[bytes], fragments: Iterable[str]) -> None:
    """Write `fragments` as UTF-8. A second thread compresses each batch while this one generates the next."""
    pending_write: Future[int] | None = None
    with ThreadPoolExecutor(1) as executor:
        for batch in batched(fragments, _FRAGMENTS_PER_WRITE, strict=False):
            content = "".join(batch).encode()
            if pending_write:
                pending_write.result()
            pending_write = executor.submit(file.write, content)
        if pending_write:
            pending_write.result()


def write_zip(path: Path, members: Iterable[tuple[str, Iterable[str]]]) -> None:
    """Write a reproducible zip archive. Each of `members` is a name and the fragments of its text."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, fragments in members:
            with archive.open(_build_member_info(name), "w") as file:
                _write_fragments(file, fragments)
