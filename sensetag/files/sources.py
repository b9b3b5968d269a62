"""Input files as bytes or text, from directories and zip archives, with or without compression."""

import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, Any

from sensetag.errors import InputError, SensetagError
from sensetag.files.protected_paths import is_index_file, register_input
from sensetag.progress import Progress, ignore_progress

type FileName = str | PathLike[str]

HEAD_BYTES = 1 << 20
BLOCK_BYTES = 10 << 20
MAX_LINE_CHARACTERS = 16_000_000
MAX_IN_MEMORY_BYTES = 500 << 20
MAX_WORKBOOK_BYTES = 2000 << 20
RATIO_EXEMPT_BYTES = 100 << 20
MAX_COMPRESSION_RATIO = 200
"""The limit on decompressed data beyond `RATIO_EXEMPT_BYTES`. Real text has a ratio of 3 to 40."""
READ_ERRORS = (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)

_HEAD_TEXT_BYTES = 100_000
_DECOMPRESSOR_BY_SUFFIX: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_SYSTEM_FILE_NAMES = ("__macosx", "thumbs.db", "desktop.ini")
_HIDDEN_PREFIXES = (".", "~$")
_ZIP_SIGNATURE = b"PK"
_ZIP_ENCRYPTED_FLAG = 1
_UNREADABLE_ARCHIVE_PROBLEM = "is not a readable zip archive. Check or replace the file."
_SURROGATE_CODECS = ("utf-7", "unicode-escape", "raw-unicode-escape")
"""Codecs that can decode to half of a surrogate pair."""


def check_compression_ratio(
    name: object, compressed_bytes: float, decompressed_bytes: int, member_count: int = 1
) -> None:
    """Raise `InputError` for a decompression bomb. `member_count` files share `RATIO_EXEMPT_BYTES` equally."""
    max_bytes = RATIO_EXEMPT_BYTES / member_count + MAX_COMPRESSION_RATIO * compressed_bytes
    if decompressed_bytes > max_bytes:
        problem = f"unpacks to over {MAX_COMPRESSION_RATIO} times its size, which no real text does."
        raise InputError(name, f"{problem} If you trust the file, unpack it first.")


def build_decode_error(file: str, encoding: str, line: int | None = None) -> InputError:
    """Return the error for a file that is not valid in `encoding`."""
    encoding_name = encoding.removesuffix("-sig")
    problem = f"this is not {encoding_name} text. Save the file as UTF-8, or name its encoding (--encoding)."
    return InputError(file, problem, line)


def _sum_member_sizes(archive: zipfile.ZipFile) -> int:
    """Return the decompressed size in bytes. zipfile reads no more of a member than its declared size."""
    return sum(member.file_size for member in archive.infolist())


def _find_decompressor(name: str) -> Callable[..., Any] | None:
    return _DECOMPRESSOR_BY_SUFFIX.get(PurePosixPath(name).suffix.lower())


def _normalize_encoding(name: str) -> str:
    """Return the codec to decode with. ASCII and UTF-8 become UTF-8 with an optional byte order mark."""
    try:
        name = codecs.lookup(name).name
        if name in _SURROGATE_CODECS:
            raise LookupError(name)
        # This raises for a codec that does not produce text, such as hex.
        b"text".decode(name, "replace")
    except LookupError, ValueError:
        raise SensetagError(f"There is no encoding called {name!r}. Try utf-8 or cp1252.") from None
    return "utf-8-sig" if name in ("ascii", "utf-8") else name


@dataclass
class InputFile:
    """One input file or archive member. Its read methods decompress it, and raise `InputError` on failure."""

    name: str
    size: int
    open_raw: Callable[[], IO[bytes]]
    explicit_encoding: str | None = None
    is_explicit: bool = True
    """False for a file that was found by listing a directory or an archive."""
    bytes_read: int = 0
    max_chunk_bytes: int = BLOCK_BYTES
    compressed_proportion: float = 1
    """For an archive member: its stored size divided by `size`."""
    compressed_member_count: int = 1
    """For an archive member: the number of the archive's members that are themselves compressed files."""

    def __post_init__(self) -> None:
        """Replace undecodable bytes in `name`, because it becomes the name of a document or a system."""
        self.name = self.name.encode(errors="replace").decode()

    @property
    def path(self) -> PurePosixPath:
        """The name without any compression suffix."""
        path = PurePosixPath(self.name)
        return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSOR_BY_SUFFIX else path

    def iter_chunks(self, chunk_bytes: int = BLOCK_BYTES) -> Iterator[bytes]:
        """Yield the content in chunks of at most `chunk_bytes`, updating `bytes_read`."""
        # Format detection needs the whole head, even if a preview has lowered `max_chunk_bytes`.
        if chunk_bytes != HEAD_BYTES:
            chunk_bytes = min(chunk_bytes, self.max_chunk_bytes)
        open_stream = _find_decompressor(self.name) or nullcontext
        decompressed_bytes = 0
        try:
            with self.open_raw() as raw_stream, open_stream(raw_stream) as stream:
                while chunk := stream.read(chunk_bytes):
                    self.bytes_read = raw_stream.tell()
                    decompressed_bytes += len(chunk)
                    if stream is not raw_stream:
                        stored_bytes = self.bytes_read * self.compressed_proportion
                        member_count = self.compressed_member_count
                        check_compression_ratio(self.name, stored_bytes, decompressed_bytes, member_count)
                    yield chunk
        except READ_ERRORS as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(self.name, f"cannot be read ({reason}). Check or replace the file.") from error

    def read_bytes(self) -> bytes:
        """Return the whole content, which may not exceed `MAX_IN_MEMORY_BYTES`."""
        buffer = io.BytesIO()
        for chunk in self.iter_chunks():
            buffer.write(chunk)
            self._check_size(buffer.tell())
        if self.head_bytes.startswith(_ZIP_SIGNATURE):
            self._check_workbook(buffer)
        return buffer.getvalue()

    def _check_workbook(self, buffer: io.BytesIO) -> None:
        """Limit the decompressed size of a spreadsheet or Word file. Its reader reports a corrupt one."""
        with suppress(*READ_ERRORS), zipfile.ZipFile(buffer) as archive:
            decompressed_bytes = _sum_member_sizes(archive)
            check_compression_ratio(self.name, self.size * self.compressed_proportion, decompressed_bytes)
            if decompressed_bytes > MAX_WORKBOOK_BYTES:
                raise InputError(self.name, f"unpacks to over {MAX_WORKBOOK_BYTES >> 20} MB. Split it.")

    def _check_size(self, size: int) -> None:
        if size > MAX_IN_MEMORY_BYTES:
            raise InputError(self.name, f"is over the limit of {MAX_IN_MEMORY_BYTES >> 20} MB. Split it.")

    @cached_property
    def head_bytes(self) -> bytes:
        """The first `HEAD_BYTES` of the content."""
        return next(self.iter_chunks(HEAD_BYTES), b"")

    @cached_property
    def encoding(self) -> str:
        """The codec name: `explicit_encoding`, or else the one detected in `head_bytes`."""
        if self.explicit_encoding:
            return _normalize_encoding(self.explicit_encoding)
        import chardet

        detection = chardet.detect(self.head_bytes, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=HEAD_BYTES)
        return _normalize_encoding(detection["encoding"] or "utf-8")

    @property
    def notes(self) -> list[str]:
        """A warning for the user if a legacy encoding was detected."""
        if self.explicit_encoding or self.encoding.startswith("utf"):
            return []
        return [f"{self.name} was read as {self.encoding}. If accents look wrong, name its encoding."]

    @cached_property
    def head_lines(self) -> list[str]:
        """The first non-blank lines, for format detection."""
        text = self.head_bytes[:_HEAD_TEXT_BYTES].decode(self.encoding, "replace")
        lines = [line for line in text.replace("\r", "\n").split("\n") if line.strip()]
        is_truncated = len(self.head_bytes) > _HEAD_TEXT_BYTES
        if is_truncated and len(lines) > 1:
            lines.pop()
        return lines

    def clear_head_cache(self) -> None:
        """Free `head_lines` and `head_bytes`, because a corpus may have 100,000 files."""
        with suppress(AttributeError):
            del self.head_lines
        with suppress(AttributeError):
            del self.head_bytes

    def iter_text_blocks(self, block_bytes: int = BLOCK_BYTES) -> Iterator[tuple[int, str]]:
        """Yield blocks of whole lines, of about `block_bytes` each, as (first line number, text).

        NUL characters are dropped, because SQLite's string functions treat one as a terminator.
        """
        byte_decoder = codecs.getincrementaldecoder(self.encoding)()
        decoder = io.IncrementalNewlineDecoder(byte_decoder, translate=True)
        line_number = 1
        partial_line = ""
        chunks = (
            chunk[start : start + block_bytes]
            for chunk in self.iter_chunks()
            for start in range(0, len(chunk), block_bytes)
        )
        try:
            for chunk in chunks:
                text, newline, tail = decoder.decode(chunk).replace("\0", "").rpartition("\n")
                if newline:
                    yield line_number, partial_line + text
                    line_number += text.count("\n") + 1
                    partial_line = ""
                partial_line += tail
                if len(partial_line) > MAX_LINE_CHARACTERS:
                    problem = f"the line is over {MAX_LINE_CHARACTERS:,} characters. Split it."
                    raise InputError(self.name, problem, line_number)
            partial_line += decoder.decode(b"", final=True)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line_number += error.object[: error.start].count(b"\n")
            raise build_decode_error(self.name, self.encoding, line_number) from error
        if partial_line:
            yield line_number, partial_line

    def iter_numbered_lines(self) -> Iterator[tuple[int, str]]:
        """Return an iterator of (line number, line), numbered from 1."""
        return chain.from_iterable(
            enumerate(block.split("\n"), first_line_number) for first_line_number, block in self.iter_text_blocks()
        )

    def read_decoded_text(self) -> str:
        """Return the whole decoded text, which may not exceed `MAX_IN_MEMORY_BYTES` characters."""
        blocks = []
        character_count = 0
        for _, block in self.iter_text_blocks():
            blocks.append(block)
            character_count += len(block)
            self._check_size(character_count)
        return "\n".join(blocks)


def to_path_list(names: FileName | Iterable[FileName]) -> list[FileName]:
    """Convert one path or an iterable of paths to a list."""
    return [names] if isinstance(names, str | PathLike) else list(names)


@contextmanager
def open_input_files(
    names: Iterable[FileName], encoding: str | None = None, progress: Progress = ignore_progress
) -> Iterator[list[InputFile]]:
    """Yield the files in `names`, expanding directories and zip archives in a platform-independent order.

    No output of the current operation can then replace them.
    """
    with ExitStack() as open_archives:
        input_files: list[InputFile] = []
        for explicit_path in map(Path, names):
            register_input(explicit_path)
            for path in _list_files(explicit_path, progress):
                # A corpus's directory may contain its previous index, which indexing skips and replaces.
                if not is_index_file(path):
                    register_input(path)
                if path.suffix.lower() == ".zip":
                    input_files += _open_archive_members(path, open_archives, encoding)
                    continue
                input_file = InputFile(
                    name=path.as_posix(),
                    size=path.stat().st_size,
                    open_raw=partial(io.FileIO, path),
                    explicit_encoding=encoding,
                    is_explicit=path == explicit_path,
                )
                input_files.append(input_file)
        yield input_files


def _is_hidden(path_parts: Iterable[str]) -> bool:
    return any(part.startswith(_HIDDEN_PREFIXES) or part.lower() in _SYSTEM_FILE_NAMES for part in path_parts)


def _list_files(root: Path, progress: Progress) -> list[Path]:
    """Return `root` if it is a file, or else its non-hidden files, recursively and sorted."""
    try:
        if not root.exists():
            raise InputError(root, "no such file or folder. Check the name.")
        if not root.is_dir():
            return [root]
        paths = []
        for path in root.rglob("*"):
            progress("Listing the files", 0)
            if not _is_hidden(path.relative_to(root).parts) and path.is_file():
                paths.append(path)
    except OSError as error:
        raise InputError(error.filename or root, f"cannot be read ({error.strerror}). Check the name.") from error
    return sorted(paths, key=Path.as_posix)


def _open_archive_members(path: Path, open_archives: ExitStack, encoding: str | None) -> list[InputFile]:
    """Return the non-hidden files of a zip archive, which stays open until `open_archives` closes."""
    try:
        archive = open_archives.enter_context(zipfile.ZipFile(path))
    except READ_ERRORS as error:
        raise InputError(path, _UNREADABLE_ARCHIVE_PROBLEM) from error
    return _list_archive_members(archive, path.as_posix(), path.stat().st_size, encoding)


def open_nested_archive(source: InputFile) -> list[InputFile]:
    """Return the non-hidden files of the zip archive `source`, which is read into memory."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(source.read_bytes()))
    except READ_ERRORS as error:
        raise InputError(source.name, _UNREADABLE_ARCHIVE_PROBLEM) from error
    stored_bytes = source.size * source.compressed_proportion
    return _list_archive_members(archive, source.name, stored_bytes, source.explicit_encoding)


def _list_archive_members(
    archive: zipfile.ZipFile, name: str, stored_bytes: float, encoding: str | None
) -> list[InputFile]:
    members = []
    for member in archive.infolist():
        if not member.is_dir() and not _is_hidden(member.filename.split("/")):
            members.append(member)
    members.sort(key=lambda member: member.filename)
    if any(member.flag_bits & _ZIP_ENCRYPTED_FLAG for member in members):
        raise InputError(name, "has a password. Unpack it first.")
    check_compression_ratio(name, stored_bytes, _sum_member_sizes(archive))
    compressed_member_count = sum(_find_decompressor(member.filename) is not None for member in members)
    return [
        InputFile(
            name=f"{name}/{member.filename}",
            size=member.file_size,
            open_raw=partial(archive.open, member),
            explicit_encoding=encoding,
            is_explicit=False,
            compressed_proportion=member.compress_size / max(1, member.file_size),
            compressed_member_count=max(1, compressed_member_count),
        )
        for member in members
    ]
