"""Drivers for Corpus Workbench (CWB) and its query processor, CQP."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.timing import ResourceUsage, measure_command

_REQUIRED_PROGRAMS = ("cwb-encode", "cwb-makeall", "cqp")
_CORPUS_NAME = "BENCH"
_END_OF_OUTPUT = "-::-EOL-::-\n"


def is_cwb_installed() -> bool:
    """Return whether the programs that index and search are on PATH."""
    return all(shutil.which(program) for program in _REQUIRED_PROGRAMS)


class CwbIndex:
    """CWB's index of the corpus, in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.registry_directory = directory / "registry"

    def build_index(self, vertical_path: Path) -> ResourceUsage:
        """Replace the index with one of `vertical_path`. Return the total time and the peak memory of both steps."""
        data_directory = self.directory / "data"
        shutil.rmtree(self.directory, ignore_errors=True)
        self.registry_directory.mkdir(parents=True)
        data_directory.mkdir()
        path_options = ["-f", vertical_path, "-d", data_directory, "-R", self.registry_directory / _CORPUS_NAME.lower()]
        attribute_options = ["-P", "pos", "-P", "lemma", "-S", "s", "-S", "text:0+id+genre"]
        encode_usage = measure_command("cwb-encode", "-c", "utf8", "-xsB", *path_options, *attribute_options)
        makeall_usage = measure_command("cwb-makeall", "-r", self.registry_directory, _CORPUS_NAME)
        return ResourceUsage(
            seconds=encode_usage.seconds + makeall_usage.seconds,
            megabytes=max(encode_usage.megabytes, makeall_usage.megabytes),
        )

    def list_frequencies(self) -> None:
        """List lemma frequencies and discard them. They are unsorted and lack word classes, unlike sensetag's."""
        command = ["cwb-lexdecode", "-r", str(self.registry_directory), "-f", "-P", "lemma", _CORPUS_NAME]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


class CqpSession:
    """A CQP process in child mode, in which another program controls it."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self._input = process.stdin
        self._output = process.stdout
        self.run_commands(_CORPUS_NAME)

    def run_commands(self, commands: str) -> list[str]:
        """Send `commands` and return the lines of output. Raises RuntimeError if CQP exits."""
        print(f"{commands}; .EOL.;", file=self._input, flush=True)
        lines: list[str] = []
        for line in self._output:
            if line == _END_OF_OUTPUT:
                return lines
            lines.append(line.rstrip("\n"))
        raise RuntimeError(f"CQP exited while running: {commands}")


@contextmanager
def open_cqp_session(cwb_index: CwbIndex | None) -> Iterator[CqpSession | None]:
    """Yield a session on `cwb_index`, or None if there is no index."""
    if cwb_index is None:
        yield None
        return
    command = ["cqp", "-c", "-r", str(cwb_index.registry_directory)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield CqpSession(process)
