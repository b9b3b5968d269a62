"""Write a project's tables and charts as one HTML file, with no corpus text, annotator names or directory paths."""

from collections.abc import Iterator
from pathlib import Path

from sensetag.errors import Cancelled, SensetagError
from sensetag.evaluation.project_scoring import ProjectScoringOptions, score_systems
from sensetag.evaluation.report import report_sections
from sensetag.evaluation.report.report_systems import build_scores_section
from sensetag.evaluation.stored_systems import list_stored_systems
from sensetag.files.atomic_write import replace_atomically
from sensetag.files.protected_paths import track_inputs
from sensetag.formats.report.html_page import HtmlContent, render_html_page
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace, require_lead
from sensetag.store import settings
from sensetag.store.tables import sample_table

_HTML_SUFFIXES = (".html", ".htm")
_ISO_DATE_LENGTH = len("YYYY-MM-DD")


def write_report(
    workspace: Workspace, path: Path, overwrite: bool, options: ProjectScoringOptions, progress: Progress
) -> Path:
    """Write the report atomically, and return `path`. Only the lead may write it.

    Raises `SensetagError` if `path` is not an HTML file name, or if it exists and `overwrite` is false.
    """
    with workspace.read_transaction() as db:
        require_lead(db)
        project_name = settings.PROJECT_NAME.get_value(db) or workspace.path.stem
    if path.is_dir() or path.suffix.lower() not in _HTML_SUFFIXES:
        raise SensetagError(f"{path} is not a valid report path. Pass a file name that ends in .html.")
    with track_inputs(), replace_atomically(path, overwrite) as temporary_path:
        sections = _build_sections(workspace, options, progress)
        date = sample_table.get_utc_timestamp()[:_ISO_DATE_LENGTH]
        page = render_html_page(project_name, f"A sensetag project, as it stood on {date}.", sections)
        temporary_path.write_text(page, "utf-8", newline="\n")
    return path


def _build_sections(
    workspace: Workspace, options: ProjectScoringOptions, progress: Progress
) -> dict[str, list[HtmlContent]]:
    """Return the content of each section by its heading."""
    sections = {
        "Sources": list(report_sections.build_sources_section(workspace)),
        "Grid and sample": _collect_optional_section(report_sections.build_sample_section(workspace)),
        "Progress": list(report_sections.build_progress_section(workspace)),
        "Gold standard": list(report_sections.build_gold_section(workspace)),
        "Agreement": list(report_sections.build_agreement_section(workspace, progress)),
        "Dominance": list(report_sections.build_dominance_section(workspace, progress)),
    }
    scores_section = _build_stored_systems_section(workspace, options, progress)
    if options == ProjectScoringOptions():
        sections["Scores"] = _collect_optional_section(scores_section)
    else:
        # The caller passed scoring options, so a scoring error must propagate.
        sections["Scores"] = list(scores_section)
    return sections


def _build_stored_systems_section(
    workspace: Workspace, options: ProjectScoringOptions, progress: Progress
) -> Iterator[HtmlContent]:
    if list_stored_systems(workspace):
        results = score_systems(workspace, (), options, progress)
        yield from build_scores_section(results)


def _collect_optional_section(section: Iterator[HtmlContent]) -> list[HtmlContent]:
    """Return the section's content, or a placeholder if building it fails.

    A missing corpus or a currently empty gold standard then affects only its own section.
    """
    try:
        return list(section)
    except Cancelled:
        raise
    except SensetagError:
        return ["This cannot be worked out as the project now stands. Its view in sensetag says why."]
