"""Downloads through pooch, with a timeout, a size limit, progress and hash verification."""

import io
import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import IO

_TIMEOUT_SECONDS = 20
_CHUNK_BYTES = 1 << 16


class DownloadError(Exception):
    """A failed transfer or verification. The message gives only the cause: the caller adds the remedy."""


class _LimitedWriter:
    """Forwards at most `max_bytes` to `file`, and reports the proportion written."""

    def __init__(self, file: IO[bytes], max_bytes: int, report_progress: Callable[[float], None] | None = None) -> None:
        self._file = file
        self._max_bytes = max_bytes
        self._report_progress = report_progress

    def write(self, chunk: bytes) -> None:
        """Write `chunk`. Raise `DownloadError` if it exceeds the limit."""
        byte_count = self._file.tell() + len(chunk)
        if byte_count > self._max_bytes:
            raise DownloadError(f"the response is over the limit of {self._max_bytes:,} bytes")
        self._file.write(chunk)
        if self._report_progress:
            self._report_progress(byte_count / self._max_bytes)

    def flush(self) -> None:
        """Flush the underlying file."""
        self._file.flush()


def _describe_root_cause(error: BaseException) -> str:
    """Return the message of the socket error that requests and urllib3 have wrapped, or else that of `error`."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, TimeoutError):
            return f"timed out after {_TIMEOUT_SECONDS} seconds"
        if isinstance(cause, OSError) and cause.strerror:
            return cause.strerror
        cause = cause.__cause__ or cause.__context__
    return str(error)


def _copy_url(url: str, writer: _LimitedWriter) -> None:
    import pooch

    try:
        # pooch has no downloader for a mirror on a local disk.
        if url.startswith("file:"):
            with Path.from_uri(url).open("rb") as file:
                shutil.copyfileobj(file, writer, _CHUNK_BYTES)
        else:
            downloader = pooch.HTTPDownloader(chunk_size=_CHUNK_BYTES, timeout=_TIMEOUT_SECONDS)
            downloader(url, writer, None)
    except (OSError, ValueError) as error:
        raise DownloadError(_describe_root_cause(error)) from error


def download_bytes(url: str, max_bytes: int) -> bytes:
    """Return the content of an HTTP, HTTPS or file `url`. Raise `DownloadError` on failure."""
    buffer = io.BytesIO()
    _copy_url(url, _LimitedWriter(buffer, max_bytes))
    return buffer.getvalue()


def download_file(
    url: str, output_path: Path, expected_bytes: int, expected_hash: str, report_progress: Callable[[float], None]
) -> None:
    """Download `url` to `output_path`, which is created only if its hash matches.

    `expected_hash` has the form "sha256:HEX" or "md5:HEX". `report_progress` may raise `Cancelled`.

    Raises:
        DownloadError: If the transfer fails, exceeds `expected_bytes` or has a different hash.
    """
    import pooch

    # pooch's own progress bar needs a Content-Length header, and it has no size limit.
    def write_temporary_file(source_url: str, temporary_path: str, _registry: object) -> None:
        with Path(temporary_path).open("wb") as file:
            _copy_url(source_url, _LimitedWriter(file, expected_bytes, report_progress))

    # pooch logs every download to stderr.
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(url, expected_hash, output_path.name, output_path.parent, downloader=write_temporary_file)
    except ValueError as error:
        algorithm = expected_hash.partition(":")[0].upper()
        raise DownloadError(f"{url} does not have the expected {algorithm} hash") from error
