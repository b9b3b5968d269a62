"""Draw the sample, top it up, and pin, exclude, replace or release lemmas. Each operation is logged as a round."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.inventory.dictionary import open_dictionary
from sensetag.progress import Progress
from sensetag.project.corpus_link import open_project_index
from sensetag.project.workspace import Workspace, list_lemma_candidates, select_unique_lemma
from sensetag.records.lexicon import split_lemma
from sensetag.records.sampling import (
    DRAW,
    EXCLUDE,
    PIN,
    RELEASE,
    REPLACE,
    TOP_UP,
    Cell,
    DrawnLemma,
    FilledGrid,
    SamplingOverride,
    SamplingRound,
)
from sensetag.records.scheme import ALL_CLASSES, Scheme, SchemeSpec
from sensetag.sampling.lexicon import build_unconfirmed_entries, get_use_definition, load_lexicon
from sensetag.sampling.line_sampling import LineSampler
from sensetag.sampling.methods.grid_filling import Lexicon, compute_inclusion_probabilities, draw_lemmas, fill_grid
from sensetag.sampling.records import Sample
from sensetag.sampling.sample_design import fill_project_grid, resolve_scheme
from sensetag.store import settings
from sensetag.store.registers.sense_registers import has_changed_nesting
from sensetag.store.tables import line_states, line_table, sample_table, sense_table

DEFAULT_SEED = 1


@dataclass(frozen=True, kw_only=True)
class _RoundRequest:
    """The parameters of one sampling round."""

    kind: str
    seed: int
    scheme: Scheme
    should_refill: Callable[[Cell], bool]
    """Whether lemmas are drawn to bring a cell up to its quota."""


@dataclass(frozen=True, kw_only=True)
class _LemmaSelection:
    """The lemmas that are in the sample after a round."""

    filled_grid: FilledGrid
    lemmas: set[str]
    added_lemmas: set[str]
    random_lemmas: set[str]
    inclusion_probabilities: dict[str, float]
    """Pinned lemmas have none, because they are not drawn at random."""


def _fill_grids_since_draw(workspace: Workspace, db: Database, rounds: Iterable[SamplingRound]) -> list[FilledGrid]:
    """Return the filled grid of each distinct scheme used by the last full draw and the `rounds` after it."""
    schemes: list[Scheme] = []
    for sampling_round in rounds:
        if sampling_round.kind == DRAW:
            schemes.clear()
        schemes.append(sampling_round.scheme)
    return [fill_project_grid(workspace, db, scheme) for scheme in dict.fromkeys(schemes)]


def _compute_off_grid_line_counts(
    workspace: Workspace, db: Database, scheme: Scheme, lemmas: Collection[str]
) -> dict[str, int]:
    """Return the line count that the first grid of `scheme` would give each of `lemmas`, whose class has no grid.

    Lemmas that are not in the lexicon are omitted, except for multiwords with unconfirmed strings.
    """
    lexicon = load_lexicon(workspace, db, scheme.draw.where)
    if unconfirmed_entries := build_unconfirmed_entries(workspace, db, lemmas):
        entry_by_lemma = {entry.lemma: entry for entry in (*unconfirmed_entries, *lexicon.entries.tolist())}
        lexicon = Lexicon(list(entry_by_lemma.values()))
    line_counts = {}
    for lemma in lemmas:
        _, word_class = split_lemma(lemma)
        grid = replace(scheme.grids[0], word_class=word_class or ALL_CLASSES, level="")
        filled_grid = fill_grid(Scheme((grid,)), lexicon)
        if cell := filled_grid.cell_by_lemma.get(lemma):
            line_counts[lemma] = cell.lines_per_lemma
    return line_counts


def _select_lemmas(workspace: Workspace, db: Database, request: _RoundRequest) -> _LemmaSelection:
    """Carry over the previous sample unless this is a full draw, refill the cells, and add the pinned lemmas."""
    filled_grid = fill_project_grid(workspace, db, request.scheme)
    overrides = sample_table.get_active_overrides(db)
    previous_rounds = sample_table.get_sampling_rounds(db)
    previous_rows = []
    if previous_rounds and request.kind != DRAW:
        previous_rows = previous_rounds[-1].lemmas

    random_lemmas = {row.lemma for row in previous_rows if row.inclusion is not None and row.lemma not in overrides}
    for cell in filled_grid.cells:
        if request.should_refill(cell):
            random_lemmas.update(draw_lemmas(cell, request.seed, random_lemmas))
    pinned_lemmas = {lemma for lemma, kind in overrides.items() if kind == PIN}
    lemmas = random_lemmas | pinned_lemmas
    if not lemmas and request.kind in (DRAW, TOP_UP):
        raise SensetagError(
            "No lemma can be drawn: no cell with a quota contains a lemma with enough lines. "
            "Check that the dictionary matches the corpus, or reduce the lines per lemma."
        )

    previous_grids = []
    if previous_rows:
        previous_grids = _fill_grids_since_draw(workspace, db, previous_rounds)
    return _LemmaSelection(
        filled_grid=filled_grid,
        lemmas=lemmas,
        random_lemmas=random_lemmas,
        added_lemmas=lemmas - {row.lemma for row in previous_rows},
        inclusion_probabilities=compute_inclusion_probabilities([*previous_grids, filled_grid], random_lemmas),
    )


def _remove_unmodified_lemmas(db: Database, kind: str, selected_lemmas: Collection[str]) -> None:
    """Remove the unmodified lemmas that left the sample. A full draw removes them all, to redraw their lines."""
    removable_lemmas = [
        lemma for lemma in sample_table.list_unmodified_lemmas(db) if not has_changed_nesting(db, lemma)
    ]
    if kind != DRAW:
        removable_lemmas = [lemma for lemma in removable_lemmas if lemma not in selected_lemmas]
    sample_table.remove_lemmas(db, removable_lemmas)


def _compute_target_line_counts(workspace: Workspace, db: Database, selection: _LemmaSelection) -> dict[str, int]:
    """Return the number of lines to draw for each selected lemma. An off-grid lemma with lines keeps its count."""
    filled_grid = selection.filled_grid
    stored_counts = line_table.count_lines_by_lemma(db)
    off_grid_lemmas = selection.lemmas - filled_grid.cell_by_lemma.keys()
    off_grid_counts = _compute_off_grid_line_counts(workspace, db, filled_grid.scheme, off_grid_lemmas)
    target_counts = {}
    for lemma in selection.lemmas:
        if cell := filled_grid.cell_by_lemma.get(lemma):
            target_counts[lemma] = cell.lines_per_lemma
        else:
            target_counts[lemma] = stored_counts.get(lemma) or off_grid_counts.get(lemma, 0)
    return target_counts


def _save_selection(
    db: Database,
    selection: _LemmaSelection,
    target_counts: Mapping[str, int],
    line_sampler: LineSampler | None,
    progress: Progress,
) -> list[DrawnLemma]:
    """Store each selected lemma with its senses and lines, in cell order.

    `line_sampler` is None if the project has no corpus. The returned line counts are then the `target_counts`.
    """
    sorted_lemmas = sorted(selection.lemmas, key=selection.filled_grid.get_sort_key)
    rows = []
    with open_dictionary(db, progress) as dictionary:
        for lemma_index, lemma in enumerate(sorted_lemmas):
            progress("Drawing lines", lemma_index / len(sorted_lemmas))
            cell = selection.filled_grid.cell_by_lemma.get(lemma)
            cell_name = cell.name if cell else None
            sample_table.save_lemma(db, lemma, cell_name)
            if not sense_table.get_lemma_senses(db, lemma):
                sense_table.save_senses(db, [(lemma, dictionary.get_senses(lemma))])
            line_count = target_counts[lemma]
            if line_sampler:
                line_count = line_sampler.draw_missing_lines(db, lemma, target_counts[lemma])
            probability = selection.inclusion_probabilities.get(lemma)
            rows.append(DrawnLemma(lemma=lemma, cell=cell_name, lines=line_count, inclusion=probability))
    return rows


def _detach_unselected_lemmas(db: Database, selected_lemmas: Collection[str]) -> list[str]:
    """Clear the cell of each lemma that left the sample but remains in the project, and return those lemmas."""
    cell_by_lemma = sample_table.get_stored_cells(db)
    detached_lemmas = [lemma for lemma, cell in cell_by_lemma.items() if cell and lemma not in selected_lemmas]
    for lemma in detached_lemmas:
        sample_table.save_lemma(db, lemma, None)
    return detached_lemmas


def _list_cell_shortfalls(selection: _LemmaSelection) -> list[str]:
    """Return the cells' shortfalls. Lemmas from earlier rounds can fill a cell in which too few are now eligible."""
    shortfalls = []
    for cell in selection.filled_grid.cells:
        if cell.shortfall and sum(entry.lemma in selection.random_lemmas for entry in cell.members) < cell.quota:
            shortfalls.append(cell.shortfall)
    return shortfalls


def _list_line_shortfalls(rows: Iterable[DrawnLemma], target_counts: Mapping[str, int]) -> list[str]:
    return [
        f"{row.lemma}: {row.lines} of {target_counts[row.lemma]} lines; the corpus has no more."
        for row in rows
        if row.lines < target_counts[row.lemma]
    ]


def _format_unconfirmed_notice(lemma: str) -> str:
    return (
        f"{lemma}: no use has evidence, so its lines only contain its words, and many may be chance strings. "
        'Tag those "Not this lemma".'
    )


def _run_round(workspace: Workspace, db: Database, request: _RoundRequest, progress: Progress) -> Sample:
    """Select the lemmas, draw their lines and log the round."""
    selection = _select_lemmas(workspace, db, request)
    line_sampler = None
    if settings.CORPUS.get_value(db):
        index = open_project_index(workspace, db)
        line_sampler = LineSampler(index, request.scheme.draw, request.seed, get_use_definition(db))

    line_states.delete_dropped_lines(db)
    _remove_unmodified_lemmas(db, request.kind, selection.lemmas)
    target_counts = _compute_target_line_counts(workspace, db, selection)
    previous_line_count = sum(line_table.count_lines_by_lemma(db).values())
    rows = _save_selection(db, selection, target_counts, line_sampler, progress)
    added_line_count = sum(line_table.count_lines_by_lemma(db).values()) - previous_line_count
    detached_lemmas = _detach_unselected_lemmas(db, selection.lemmas)
    sample_table.add_round(db, request.kind, request.seed, request.scheme, rows)
    shortfalls = _list_cell_shortfalls(selection) + _list_line_shortfalls(rows, target_counts)
    if line_sampler:
        shortfalls += map(_format_unconfirmed_notice, line_sampler.unconfirmed_lemmas)
    return Sample(
        seed=request.seed,
        lemmas=rows,
        shortfalls=shortfalls,
        kept=detached_lemmas,
        added=sorted(selection.added_lemmas),
        has_lines=line_sampler is not None,
        added_line_count=added_line_count,
    )


def draw_sample(
    workspace: Workspace, seed: int | None, scheme_spec: SchemeSpec, top_up: bool, progress: Progress
) -> Sample:
    """Draw a sample under `scheme_spec`, and save that scheme as the project's.

    A full draw removes the previous lemmas unless they were modified. With `top_up`, all of them remain.
    `seed` defaults to the last seed used, or to `DEFAULT_SEED`.
    """
    with workspace.write_transaction() as db:
        scheme = resolve_scheme(workspace, db, scheme_spec)
        settings.SCHEME.set_value(db, scheme)
        last_seed = sample_table.get_last_seed(db)
        if seed is None:
            seed = DEFAULT_SEED if last_seed is None else last_seed
        kind = TOP_UP if top_up and last_seed is not None else DRAW
        request = _RoundRequest(kind=kind, seed=seed, scheme=scheme, should_refill=lambda cell: True)
        return _run_round(workspace, db, request, progress)


def _resolve_override_lemma(
    workspace: Workspace, db: Database, rounds: Sequence[SamplingRound], kind: str, lemma_input: str
) -> str:
    """Return the lemma that `lemma_input` denotes, or raise `SensetagError`.

    The lemma must be on the grid, overridden or in the last of `rounds`. A pin accepts any lemma of the lexicon. An
    imported lemma can be excluded and released even if the project has no grid.
    """
    language = settings.get_project_language(db)
    candidates = list_lemma_candidates(lemma_input, language)
    stored_lemmas = sample_table.filter_existing_lemmas(db, candidates) if kind in (EXCLUDE, RELEASE) else []
    if stored_lemma := select_unique_lemma(lemma_input, stored_lemmas, language):
        return stored_lemma

    scheme = rounds[-1].scheme if rounds else resolve_scheme(workspace, db, None)
    sampled_lemmas = [row.lemma for row in rounds[-1].lemmas] if rounds else []
    filled_grid = fill_project_grid(workspace, db, scheme)
    valid_lemmas = {*filled_grid.cell_by_lemma, *sample_table.get_active_overrides(db), *sampled_lemmas}
    matches = [candidate for candidate in candidates if candidate in valid_lemmas]
    if kind == PIN and not matches:
        matches = list(_compute_off_grid_line_counts(workspace, db, scheme, candidates))

    lemma = select_unique_lemma(lemma_input, matches, language)
    if lemma is not None:
        return lemma
    if kind == PIN:
        raise SensetagError(f"{lemma_input} is not on the grid. It must occur and be in the dictionary.")
    raise SensetagError(
        f"{lemma_input} is not on the grid. It must occur, be in the dictionary, and have a grid's class."
    )


def apply_lemma_choice(
    workspace: Workspace, kind: str, lemma_input: str, reason: str, progress: Progress
) -> Sample | None:
    """Log an override of a lemma. `kind` is PIN, EXCLUDE, REPLACE or RELEASE.

    If there is a sample, update it immediately, under the scheme and seed of its last round, and return it.
    Before the first draw, return None.
    """
    if not reason.strip():
        raise SensetagError("The reason is empty. Give a reason: it is logged with the sample.")
    with workspace.write_transaction() as db:
        rounds = sample_table.get_sampling_rounds(db)
        row_by_lemma = {row.lemma: row for row in rounds[-1].lemmas} if rounds else {}
        lemma = _resolve_override_lemma(workspace, db, rounds, kind, lemma_input)
        row = row_by_lemma.get(lemma)
        if kind == REPLACE and (row is None or row.inclusion is None):
            raise SensetagError(f"{lemma} was not drawn at random, so it cannot be replaced. Exclude it instead.")
        if kind == RELEASE and lemma not in sample_table.get_active_overrides(db):
            raise SensetagError(f"{lemma} is neither pinned nor excluded, so it cannot be released.")

        override = SamplingOverride(
            lemma=lemma, kind=kind, reason=" ".join(reason.split()), time=sample_table.get_utc_timestamp()
        )
        sample_table.add_sampling_override(db, override)
        if not rounds:
            return None

        # A drawn lemma that is now pinned no longer counts towards its cell's quota, so a pin also refills the cell.
        vacated_cell_name = None
        if row and row.inclusion and kind != EXCLUDE:
            vacated_cell_name = row.cell
        request = _RoundRequest(
            kind=kind,
            seed=rounds[-1].seed,
            scheme=rounds[-1].scheme,
            should_refill=lambda cell: cell.name == vacated_cell_name,
        )
        return _run_round(workspace, db, request, progress)


def get_sampling_log(workspace: Workspace) -> tuple[list[SamplingRound], list[SamplingOverride]]:
    """Return all the rounds and all the overrides, each in chronological order."""
    with workspace.read_transaction() as db:
        return sample_table.get_sampling_rounds(db), sample_table.get_sampling_overrides(db)


def get_lemma_states(workspace: Workspace) -> dict[str, str]:
    """Return `drawn`, `pinned` or `excluded` for each lemma that is in one of those states."""
    with workspace.read_transaction() as db:
        cell_by_lemma = sample_table.get_cell_by_lemma(db)
        overrides = sample_table.get_active_overrides(db)
    states = {lemma: "drawn" for lemma, cell in cell_by_lemma.items() if cell}
    for lemma, kind in overrides.items():
        states[lemma] = "pinned" if kind == PIN else "excluded"
    return states
