"""Run commands and API calls, and record their observable results."""

import inspect
import json
import shlex
from pathlib import Path

from click.testing import CliRunner

import sensetag
from sensetag.cli import main
from tests.compatibility.file_checksums import describe_file
from tests.compatibility.normalization import abbreviate, normalize, normalize_text
from tests.compatibility.public_values import ValueSerializer


class Recorder:
    """Collects one scenario's results. Each is keyed by its command line or its qualified member name."""

    def __init__(self, released_member_lists):
        self.serializer = ValueSerializer(released_member_lists)
        self.results = {}
        self.signatures = {}

    def record_value(self, label, value):
        label = normalize_text(label)
        key = label
        occurrence = 1
        while key in self.results:
            occurrence += 1
            key = f"{label} #{occurrence}"
        self.results[key] = normalize(self.serializer.serialize(value))

    def record_files(self, *paths):
        """Record a checksum of each file in `paths`, and of each file in each directory in `paths`."""
        for path in map(Path, paths):
            for file_path in sorted(path.iterdir()) if path.is_dir() else [path]:
                self.record_value(f"file {file_path.as_posix()}", describe_file(file_path))

    def run_command(self, command_line):
        """Run a command with `--json`. Record its exit code and its document, and return the document."""
        result = CliRunner().invoke(main, [*shlex.split(command_line), "--json"], catch_exceptions=False)
        document = json.loads(result.stdout) if result.stdout else None
        self.record_value(f"$ {command_line} --json", {"exit_code": result.exit_code, "stdout": document})
        return document

    def run_text_command(self, command_line):
        """Run a command without `--json`. Record its exit code, and whether it wrote to standard output."""
        result = CliRunner().invoke(main, shlex.split(command_line), catch_exceptions=False)
        self.record_value(f"$ {command_line}", {"exit_code": result.exit_code, "has_stdout": bool(result.stdout)})

    def run_query(self, command_line):
        """Run a repeatable command in both output modes."""
        self.run_text_command(command_line)
        return self.run_command(command_line)

    def wrap(self, target, label):
        return RecordingProxy(self, target, label)

    def build_snapshot(self):
        member_lists = {" ".join(members) for members in self.serializer.members_by_class.values()}
        results = {key: abbreviate(value) for key, value in self.results.items()}
        return {"results": results, "signatures": self.signatures, "record_members": sorted(member_lists)}


class RecordingProxy:
    """Forwards attribute reads and calls to `target`, and records them as `label.member`."""

    def __init__(self, recorder, target, label):
        self._recorder = recorder
        self._target = target
        self._label = label

    def __getattr__(self, name):
        member = getattr(self._target, name)
        qualified_name = f"{self._label}.{name}"
        if not inspect.isroutine(member) and not inspect.isclass(member):
            self._recorder.signatures[qualified_name] = "attribute"
            self._recorder.record_value(qualified_name, member)
            return member
        self._recorder.signatures[qualified_name] = self._recorder.serializer.format_signature(member)

        def call_member(*arguments, **keywords):
            try:
                result = member(*arguments, **keywords)
            except sensetag.SensetagError:
                self._recorder.record_value(qualified_name, "<raises SensetagError>")
                return None
            self._recorder.record_value(qualified_name, result)
            return result

        return call_member

    def record_attributes(self, *names):
        """Record the value of each attribute in `names`, or its signature if it is a method."""
        for name in names:
            getattr(self, name)
