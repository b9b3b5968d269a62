"""Render an export's manifest as a Markdown data card, with the front matter that the Hugging Face Hub reads."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sensetag.records.export import EXPORT_FORMATS
from sensetag.records.formatting import format_count, format_decimal, format_percent
from sensetag.records.gold import DEV, GOLD_VERDICTS, POLICIES, TEST, TRAIN
from sensetag.records.scheme import Scheme
from sensetag.records.tags import ORIGINS

type Manifest = Mapping[str, Any]
"""The JSON object in an export's manifest file."""

_HUB_SPLIT_BY_PARTITION = {"": "train", "train": "train", "dev": "validation", "test": "test"}
_HUB_LOADABLE_FORMATS = ("jsonl", "parquet", "csv", "wic")
_MARKDOWN_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<>|&#!~$]")


def render_data_card(manifest: Manifest) -> str:
    """Return the data card for `manifest`."""
    line_count_text = format_count(manifest["counts"]["gold"] - manifest.get("excluded_from_split", 0), "line")
    lemma_count_text = format_count(manifest["counts"]["lemmas"], "lemma")
    format_title = EXPORT_FORMATS[manifest["format"]].title
    baseline_rows = [(name, format_percent(accuracy, 1)) for name, accuracy in manifest["baselines"].items()]
    file_rows = [(file["name"], file["bytes"], file["sha256"]) for file in manifest["files"]]
    blocks = [
        _render_front_matter(manifest),
        f"# {_escape_markdown(manifest['name'])}",
        f"A word-sense gold standard of {line_count_text} and {lemma_count_text}. "
        f"It was made with sensetag, and the format is {format_title}.",
        "U means that no sense fits, and P a proper name. Where a line has several senses, any of them is right.",
        _escape_markdown(manifest["note"]),
        _render_table(["Source", ""], _list_source_rows(manifest)),
        *_render_revision_blocks(manifest),
        "## Tags",
        _render_table(["Figure", ""], _list_tag_rows(manifest)),
        "Agreement is measured before adjudication, on the lines left out too.",
        "## Baselines",
        _render_table(["Baseline", "Accuracy"], baseline_rows),
        _describe_baselines(manifest),
        *_render_scheme_blocks(manifest),
        "## Files",
        _render_table(["File", "Bytes", "SHA-256"], file_rows),
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _describe_baselines(manifest: Manifest) -> str:
    """Return the sentence that says which lines the baselines are learned from and scored on."""
    partitions = manifest["parts"] or {}
    scored_lines = next((f"the {name} part" for name in (TEST, DEV) if name in partitions), None)
    if scored_lines and TRAIN in partitions:
        return f"They are learned from the training part and scored on {scored_lines}, as in `sensetag score`."
    scored_lines = scored_lines or "all lines"
    return f"They are scored on {scored_lines} by ten-fold cross-validation over documents, as in `sensetag score`."


def _render_front_matter(manifest: Manifest) -> str:
    """Return the YAML front matter. Its values are serialized as JSON, which is a subset of YAML."""
    language, *subtags = re.split("[-_]", manifest["language"])
    fields = {"pretty_name": manifest["name"], "language": [language]}
    if subtags:
        fields["language_bcp47"] = ["-".join([language, *subtags])]
    if manifest["format"] in _HUB_LOADABLE_FORMATS:
        data_files = []
        for file in manifest["files"]:
            # The loader rejects an empty file.
            if "part" in file and (manifest["parts"] is None or file["part"] in manifest["parts"]):
                data_files.append({"split": _HUB_SPLIT_BY_PARTITION[file["part"]], "path": file["name"]})
        config: dict[str, object] = {"config_name": "default", "data_files": data_files}
        if column_names := manifest.get("columns"):
            # Otherwise the CSV loader reads the sense ids 1.1 and 1.10 as one float, and the word "null" as missing.
            config["features"] = [{"name": name, "dtype": "string"} for name in column_names]
            config["keep_default_na"] = False
            config["na_values"] = [""]
        fields["configs"] = [config]
    lines = [f"{key}: {json.dumps(value)}" for key, value in fields.items()]
    return "\n".join(["---", *lines, "---"])


def _list_source_rows(manifest: Manifest) -> Iterable[tuple[str, str]]:
    """Return the label and the value of each row of the table of sources."""
    rows = {
        "Release": "not frozen",
        "Corpus": "imported lines",
        "Dictionary": "not recorded",
        "Senses": "fine",
        "Sample": "not drawn here",
        "Policy": f"the lead's ruling, else {POLICIES[manifest['policy']]}",
        "Split": "none",
        "Corpus text": "included, under the corpus's own licence",
    }
    options = manifest["options"]
    if manifest["release"]:
        rows["Release"] = f"{manifest['release']}, frozen {manifest['frozen']}"
    if corpus := manifest["corpus"]:
        rows["Corpus"] = f"{corpus['name']}, {format_count(corpus['tokens'], 'token')}"
    if dictionary := manifest["dictionary"]:
        rows["Dictionary"] = f"{dictionary['name']}, version {dictionary['version']}"
    if revisions := manifest.get("revisions"):
        rows["Dictionary"] += f", with {format_count(len(revisions), 'revision')}, listed below"
    if options["coarse"]:
        rows["Senses"] = "coarse: each counts as its top ancestor"
    if sample := manifest["sample"]:
        rows["Sample"] = f"drawn on a grid of frequency and polysemy, seed {sample['seed']}"
    if options["split"]:
        proportions = ":".join(f"{proportion:g}" for proportion in options["split"])
        rows["Split"] = f"{proportions} by document, seed {options['seed']} ({_format_counts(manifest['parts'], {})})"
    if excluded_count := manifest.get("excluded_from_split"):
        rows["Split"] += (
            f". It leaves out {format_count(excluded_count, 'gold line')} whose sentence or document is also in "
            "another part"
        )
    if options["standoff"]:
        rows["Corpus text"] = "left out, as are the dictionary's glosses, examples and synonyms"
    return rows.items()


def _render_revision_blocks(manifest: Manifest) -> list[str]:
    """Return a heading and a table of the senses that differ from the dictionary's; nothing if none does."""
    rows = []
    for revision in manifest.get("revisions", ()):
        change = revision["change"]
        if "into" in revision:
            change += f" into {revision['into']}"
        rows.append((revision["lemma"], revision["sense"], change))
    if not rows:
        return []
    return ["## Revisions", _render_table(["Lemma", "Sense", "Revision"], rows)]


def _list_tag_rows(manifest: Manifest) -> list[tuple[str, object]]:
    """Return the label and the value of each row of the table of tag statistics."""
    counts = manifest["counts"]
    agreement = manifest["agreement"]
    excluded_counts = {verdict: counts[verdict] for verdict in GOLD_VERDICTS if counts.get(verdict)}
    excluded_counts.pop("gold", None)
    verdict_labels = {verdict: title.lower() for verdict, title in GOLD_VERDICTS.items()}
    coefficients = f"{format_decimal(agreement['alpha'])}; {format_decimal(agreement['kappa'])}"
    return [
        ("Annotators", manifest["annotators"]),
        ("Lines settled by", _format_counts(manifest["settled_by"], {})),
        ("Their tags' origins", _format_counts(manifest["origins"], ORIGINS)),
        ("Lines left out", _format_counts(excluded_counts, verdict_labels) or "none"),
        ("Lines tagged twice or more", agreement["items"]),
        ("Observed agreement on them", format_percent(agreement["observed"], 1)),
        ("Krippendorff's alpha; Cohen's kappa", coefficients),
    ]


def _render_scheme_blocks(manifest: Manifest) -> list[str]:
    """Return a heading, then a caption and a table for each grid of the sampling scheme; nothing if there is none."""
    sample = manifest["sample"]
    if not sample:
        return []
    blocks = []
    for grid in Scheme.from_dict(sample["scheme"]).grids:
        frequency_bands = [grid.format_frequency_band(index) for index in range(grid.shape[0])]
        rows = []
        for band_index, (quotas, line_counts) in enumerate(zip(grid.quotas, grid.lines, strict=True)):
            cells = [f"{quota} × {line_count}" for quota, line_count in zip(quotas, line_counts, strict=True)]
            rows.append([grid.format_polysemy_band(band_index), *cells])
        blocks.append(f"{_escape_markdown(grid.title)}: lemmas × lines, by frequency and number of senses.")
        blocks.append(_render_table(["Senses", *frequency_bands], rows))
    return ["## Scheme", *blocks] if blocks else []


def _render_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table. The cells of `rows` are escaped, and `headings` are not."""
    formatted_rows = [headings, ["---"] * len(headings)]
    for row in rows:
        formatted_rows.append([_format_cell(value) for value in row])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in formatted_rows)


def _format_cell(value: object) -> str:
    """Format an integer with thousands separators, and escape any other value."""
    return f"{value:,}" if isinstance(value, int) else _escape_markdown(value)


def _format_counts(counts: Mapping[str, int], labels: Mapping[str, str]) -> str:
    """Format `counts` as `label: count; ...`. A key that is not in `labels` is its own label."""
    return "; ".join(f"{labels.get(key, key)}: {count:,}" for key, count in counts.items())


def _escape_markdown(value: object) -> str:
    """Return `value` as a single line of literal Markdown text."""
    text = " ".join(str(value).split())
    return _MARKDOWN_SPECIAL_CHARACTER.sub(r"\\\g<0>", text)
