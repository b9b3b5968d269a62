"""Every export of a project of the 1997 paper's size, and importing it again.

Usage: python -m benchmarks.exports [--work DIRECTORY]
"""

import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.sizes import provide_paper_project
from benchmarks.timing import ResultTable, measure_best_time, measure_cli
from sensetag import Project
from sensetag.records.export import EXPORT_FORMATS

LIMIT_SECONDS = 3


def _measure_export(table: ResultTable, project: Project, format_name: str, output_directory: Path) -> None:
    seconds = measure_best_time(partial(project.export, format_name, output_directory, overwrite=True), max_runs=2)
    table.add_duration(f"API: export {format_name}", seconds, LIMIT_SECONDS)
    usage = measure_cli("export", project.path, "--format", format_name, "--out", output_directory, "--overwrite")
    written_megabytes = sum(path.stat().st_size for path in output_directory.iterdir()) / 1e6
    label = f"CLI: export {format_name} ({written_megabytes:.0f} MB written, {usage.megabytes:.0f} MB used)"
    table.add_duration(label, usage.seconds, LIMIT_SECONDS)


def _measure_import(table: ResultTable, export_directory: Path) -> None:
    project_path = export_directory.with_suffix(".sensetag")
    Project.new(project_path).close()
    usage = measure_cli("import", project_path, export_directory)
    table.add_duration(f"CLI: import it back ({usage.megabytes:.0f} MB used)", usage.seconds)
    project_path.unlink()


def measure_exports(source_path: Path, scratch_directory: Path) -> None:
    """Measure each format on a copy of the project at `source_path`."""
    table = ResultTable("")
    with Project(shutil.copy(source_path, scratch_directory)) as project:
        # Under this policy, every line is gold.
        project.set_policy("union")
        table.add_duration("API: freeze a release", measure_best_time(partial(project.freeze, "1"), max_runs=1))
        table.add_row("gold lines", f"{project.releases()[0].lines:,}")
        for format_name in EXPORT_FORMATS:
            output_directory = scratch_directory / format_name
            _measure_export(table, project, format_name, output_directory)
            if format_name != "wic":
                _measure_import(table, output_directory)
            shutil.rmtree(output_directory)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark with the command-line `arguments`."""
    with provide_paper_project(arguments, __doc__) as project_path, tempfile.TemporaryDirectory() as directory:
        measure_exports(project_path, Path(directory))


if __name__ == "__main__":
    main()
