"""Read the bundled SemCor sense counts: one row per lemma and one column per corpus part, below `#` comments."""

from sensetag.files.app_paths import get_resource_path

SEMCOR_PARTS = ("brown1", "all")


def read_semcor_sense_counts(part: str) -> dict[str, tuple[int, ...]]:
    """Return the line counts of each lemma's attested senses, in descending order.

    `part` is one of `SEMCOR_PARTS`. Lemmas that do not occur in it are omitted.
    """
    text = get_resource_path("semcor/sense_counts.tsv").read_text("utf-8")
    part_index = SEMCOR_PARTS.index(part)
    counts_by_lemma = {}
    for line in text.splitlines():
        if line.startswith("#"):
            continue
        lemma, *cells = line.split("\t")
        if cell := cells[part_index]:
            counts_by_lemma[lemma] = tuple(map(int, cell.split()))
    return counts_by_lemma
