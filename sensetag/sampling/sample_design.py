"""Resolve, revise and save the sampling scheme, and fill its grid."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.annotation import work_status
from sensetag.errors import SensetagError
from sensetag.files.atomic_write import replace_atomically
from sensetag.files.sources import open_input_files
from sensetag.formats import scheme_file
from sensetag.index.subcorpus import Subcorpus
from sensetag.project.corpus_link import open_project_index
from sensetag.project.workspace import Workspace
from sensetag.records.sampling import CellTotals, FilledGrid
from sensetag.records.scheme import DEFAULT_LINES_PER_HOUR, Grid, LineDraw, Scheme, SchemeSpec
from sensetag.sampling.lexicon import invalidate_lexicon_cache, load_lexicon
from sensetag.sampling.methods import preset_schemes, reshaping
from sensetag.sampling.methods.allocation import allocate_budget
from sensetag.sampling.methods.grid_filling import Lexicon, fill_grid
from sensetag.store import settings
from sensetag.store.tables import sample_table

PAPER_SCHEME_NAME = "kilgarriff-1997"
SCALED_SCHEME_NAME = "scaled"


def resolve_scheme(workspace: Workspace, db: Database, scheme_spec: SchemeSpec) -> Scheme:
    """Return the scheme that `scheme_spec` denotes.

    None denotes the project's saved scheme, which defaults to the scaled preset. A preset keeps the project's
    line-drawing options. Raise `SensetagError` if `scheme_spec` is neither a preset name nor a scheme file.
    """
    if isinstance(scheme_spec, Scheme):
        return scheme_spec
    saved_scheme = settings.SCHEME.get_value(db)
    if scheme_spec is None and saved_scheme:
        return saved_scheme

    draw = saved_scheme.draw if saved_scheme else LineDraw()
    if scheme_spec is None or scheme_spec == SCALED_SCHEME_NAME:
        lexicon = load_lexicon(workspace, db, draw.where)
        return replace(preset_schemes.build_scaled_scheme(lexicon), draw=draw)
    if scheme_spec == PAPER_SCHEME_NAME:
        return replace(preset_schemes.build_paper_scheme(), draw=draw)

    if not Path(scheme_spec).is_file():
        raise SensetagError(
            f"There is no scheme {scheme_spec}. "
            f"Expected the path of a TOML file, {PAPER_SCHEME_NAME} or {SCALED_SCHEME_NAME}."
        )
    with open_input_files([scheme_spec]) as [source]:
        return scheme_file.read_scheme_file(source)


def fill_project_grid(workspace: Workspace, db: Database, scheme: Scheme) -> FilledGrid:
    """Apply `scheme` to the project's lexicon. Pinned and excluded lemmas are left out of the cells' pools."""
    has_levels = any(grid.level for grid in scheme.grids)
    if has_levels and not settings.AXIS_NAME.get_value(db):
        raise SensetagError(
            "The scheme has levels of a further axis, but the project has no axis table. "
            "Add one with `sensetag attach --axis`."
        )
    lexicon = load_lexicon(workspace, db, scheme.draw.where)
    return fill_grid(scheme, lexicon, sample_table.get_active_overrides(db))


def load_filled_grid(workspace: Workspace, scheme_spec: SchemeSpec) -> FilledGrid:
    """Resolve `scheme_spec` and fill its grid, in one read transaction."""
    with workspace.read_transaction() as db:
        scheme = resolve_scheme(workspace, db, scheme_spec)
        return fill_project_grid(workspace, db, scheme)


def apply_axis_to_scheme(workspace: Workspace, db: Database) -> None:
    """Split the project's grids by the levels of a newly attached axis, or merge them if the axis was removed."""
    if settings.LEXICON_REVISION.get_value(db) is None:
        raise SensetagError("A further axis needs a grid. Add a corpus or a frequency list first.")
    invalidate_lexicon_cache(db)
    scheme = resolve_scheme(workspace, db, None)
    lexicon = load_lexicon(workspace, db, scheme.draw.where)
    settings.SCHEME.set_value(db, reshaping.split_grids_by_level(scheme, lexicon))


class SchemeRevision(NamedTuple):
    """Changes to a scheme, applied in field order. A field set to None changes nothing.

    The field names are the keyword arguments of `Project.revise_scheme`.
    """

    where: Sequence[tuple[str, str]] | None = None
    spread: str | None = None
    skip_duplicates: bool | None = None
    reserves: float | None = None
    classes: Sequence[str] | None = None
    grid: int | None = None
    """The index of the grid that `bands` and `frequency_by` apply to. By default they apply to all grids."""
    bands: tuple[int, int] | None = None
    """The numbers of frequency bands and of polysemy bands."""
    frequency_by: str | None = None
    lemmas: int | None = None
    lines: int | None = None
    hours: float | None = None
    """A time budget. It takes precedence over `lines`."""
    lines_per_hour: float | None = None


def _compute_line_budget(workspace: Workspace, revision: SchemeRevision) -> int | None:
    """Return the budget in lines, converting `revision.hours` at the requested, measured or default rate."""
    if revision.hours is None:
        return revision.lines
    lines_per_hour = revision.lines_per_hour
    if not lines_per_hour:
        measured_rate = work_status.compute_tagging_rate(workspace, None)
        lines_per_hour = measured_rate.lines_per_hour or DEFAULT_LINES_PER_HOUR
    return round(revision.hours * lines_per_hour)


def _revise_line_draw(draw: LineDraw, revision: SchemeRevision) -> LineDraw:
    if revision.where is not None:
        draw = replace(draw, where=tuple(revision.where))
    if revision.spread is not None:
        draw = replace(draw, spread=revision.spread)
    if revision.skip_duplicates is not None:
        draw = replace(draw, skip_duplicates=revision.skip_duplicates)
    if revision.reserves is not None:
        draw = replace(draw, reserves=revision.reserves)
    return draw


def _revise_word_classes(scheme: Scheme, lexicon: Lexicon, class_names: Sequence[str]) -> Scheme:
    """Return `scheme` with grids for `class_names`. A class keeps its grids; a new class gets a scaled grid."""
    grids: list[Grid] = []
    word_classes = dict.fromkeys(map(Grid.parse_class_name, class_names))
    for word_class in word_classes:
        if existing_grids := [grid for grid in scheme.grids if grid.word_class == word_class]:
            grids.extend(existing_grids)
        else:
            scaled_grid = preset_schemes.build_scaled_grid(lexicon, word_class)
            split_scheme = reshaping.split_grids_by_level(Scheme((scaled_grid,)), lexicon)
            grids.extend(split_scheme.grids)
    return replace(scheme, grids=tuple(grids))


def _revise_bands(scheme: Scheme, lexicon: Lexicon, revision: SchemeRevision) -> Scheme:
    grid_indices = list(range(len(scheme.grids)))
    if revision.grid is not None:
        if not -len(scheme.grids) <= revision.grid < len(scheme.grids):
            raise SensetagError(f"grid is {revision.grid}; expected an index from 0 to {len(scheme.grids) - 1}.")
        grid_indices = [revision.grid]
    for grid_index in grid_indices:
        grid = scheme.grids[grid_index]
        if revision.bands:
            column_count, row_count = revision.bands
            grid = reshaping.resize_grid(grid, column_count, row_count)
        if revision.frequency_by:
            grid = reshaping.convert_frequency_bands(grid, lexicon, revision.frequency_by)
        scheme = scheme.replace_grid(grid_index, grid)
    return scheme


def _reallocate_budget(filled_grid: FilledGrid, lemma_budget: int | None, line_budget: int | None) -> Scheme:
    """Return the scheme with new quotas and line counts. A budget of None defaults to the current total."""
    totals = CellTotals.from_cells(filled_grid.cells)
    if lemma_budget is None:
        lemma_budget = totals.quota
    if line_budget is None:
        line_budget = totals.lines
    return allocate_budget(filled_grid, lemma_budget, line_budget)


def revise_project_scheme(workspace: Workspace, scheme_spec: SchemeSpec, revision: SchemeRevision) -> FilledGrid:
    """Apply `revision` to `scheme_spec` and save the result as the project's scheme. No sample is drawn."""
    line_budget = _compute_line_budget(workspace, revision)
    with workspace.write_transaction() as db:
        scheme = resolve_scheme(workspace, db, scheme_spec)
        scheme = replace(scheme, draw=_revise_line_draw(scheme.draw, revision))
        if revision.spread:
            # This raises SensetagError if the corpus has no such metadata field.
            corpus = Subcorpus(open_project_index(workspace, db))
            corpus.get_field_values(revision.spread)

        lexicon = load_lexicon(workspace, db, scheme.draw.where)
        if revision.classes is not None:
            scheme = _revise_word_classes(scheme, lexicon, revision.classes)
        scheme = _revise_bands(scheme, lexicon, revision)

        filled_grid = fill_project_grid(workspace, db, scheme)
        if revision.lemmas is not None or line_budget is not None:
            scheme = _reallocate_budget(filled_grid, revision.lemmas, line_budget)
            filled_grid = fill_project_grid(workspace, db, scheme)
        settings.SCHEME.set_value(db, scheme)
    return filled_grid


def write_scheme(scheme: Scheme, path: Path) -> None:
    """Write `scheme` to `path` as TOML, replacing any existing file atomically."""
    with replace_atomically(path) as temporary_path:
        temporary_path.write_text(scheme_file.serialize_scheme(scheme), "utf-8")
