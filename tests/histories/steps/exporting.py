"""Freeze and export the gold standard, and import the project's own exports."""

import json
from collections import defaultdict
from hashlib import sha256
from typing import NamedTuple

from sensetag import SensetagError
from tests.histories import inputs, invariants
from tests.histories.choices import StepNotApplicable
from tests.histories.observation import require
from tests.histories.oracle import events
from tests.histories.oracle.events import Split

_PARTITIONS = ("train", "dev", "test")
_SPLIT_PROPORTIONS = ((1, 0, 1), (2, 1, 1))


class ExportedLine(NamedTuple):
    use: events.Use
    meaning: str
    partition: str


def _iter_csv_records(path):
    """Yield each record's use and sense ids."""
    for row in inputs.read_table(path):
        text = f"{row['left']} {row['keyword']} {row['right']}"
        yield inputs.parse_use(row["lemma"], row["document"], text, len(row["left"]) + 1), row["sense"].split("|")


def _iter_jsonl_records(path):
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        yield inputs.parse_use(row["lemma"], row["document"], row["text"], row["start"]), row["senses"]


_RECORD_READERS = {"csv": _iter_csv_records, "jsonl": _iter_jsonl_records}


def _list_data_paths(report, format_name):
    return [path for path in report.files if path.suffix == f".{format_name}" and ".senses." not in path.name]


def _read_export(report, format_name):
    """Return the exported lines, with the meanings that the export's own dictionary table gives their sense ids."""
    [senses_path] = [path for path in report.files if path.name.endswith(".senses.csv")]
    meanings = {(row["lemma"], row["id"]): inputs.parse_meaning(row["gloss"]) for row in inputs.read_table(senses_path)}
    exported_lines = []
    for path in _list_data_paths(report, format_name):
        partition = next((name for name in _PARTITIONS if f".{name}." in path.name), "")
        for use, sense_ids in _RECORD_READERS[format_name](path):
            meaning = "|".join(meanings.get((use.lemma, sense_id), sense_id) for sense_id in sense_ids)
            exported_lines.append(ExportedLine(use=use, meaning=meaning, partition=partition))
    return exported_lines


def _check_exported_gold(exported_lines, expected_gold, invariant):
    actual = sorted((line.use, line.meaning) for line in exported_lines)
    difference = set(actual).symmetric_difference(expected_gold.items())
    require(actual == sorted(expected_gold.items()), invariant, f"the export differs in {sorted(difference)}")


def _choose_lead_with_gold(world, chooser):
    return chooser.choose_one(lead for lead in world.lead_copies.values() if invariants.get_gold(lead))


def export_gold(world, chooser):
    lead = _choose_lead_with_gold(world, chooser)
    format_name = chooser.choose_one(_RECORD_READERS)
    output_directory = world.create_path("gold")
    world.describe_step(f"{lead}: export {format_name} to {output_directory.parent.name}")
    report = lead.project.export(format_name, output_directory)
    _check_exported_gold(_read_export(report, format_name), invariants.get_gold(lead), "an export is the gold")
    [data_path] = _list_data_paths(report, format_name)
    lead.replica.write_value(events.EXPORT, data_path, True)
    return lead


def import_own_export(world, chooser):
    """Import an earlier export, which must change nothing: the step records no event."""
    lead = world.choose_lead_copy(chooser)
    path_by_name = {path.parents[1].name: path for path in lead.replica.get_heads_by_key(events.EXPORT)}
    name = chooser.choose_one(path_by_name)
    world.describe_step(f"{lead}: import the export {name}")
    annotators = lead.list_annotator_names()
    report = lead.project.import_files(path_by_name[name])
    is_unchanged = not report.tags and lead.list_annotator_names() == annotators
    require(is_unchanged, "importing an own export changes nothing", f"{lead} reports {report}")
    return lead


def _combine_splits(splits):
    """Where two copies disagree, train takes precedence over dev, and dev over test."""
    partitions = {}
    for split in splits:
        for sentence, partition in split.partitions.items():
            partitions[sentence] = min(partition, partitions.get(sentence, partition), key=_PARTITIONS.index)
    return Split(partitions=partitions, is_divergent=len(splits) > 1 or any(split.is_divergent for split in splits))


def _check_and_extend_split(split, exported_lines):
    partitions_by_sentence = defaultdict(set)
    for line in exported_lines:
        partitions_by_sentence[line.use.sentence].add(line.partition)
    for sentence, partitions in partitions_by_sentence.items():
        require(len(partitions) == 1, "a sentence is on one side", f"{sentence!r} is in {sorted(partitions)}")
        [partition] = partitions
        expected = split.partitions.setdefault(sentence, partition)
        require(partition == expected, "a side never changes", f"{sentence!r} moved from {expected} to {partition}")


def _select_split_gold(lead, split, exported_lines):
    """Return the gold that a split must hold.

    It may omit a line whose passage has a duplicated sentence, and any line once two copies have diverged.
    """
    exported_uses = {line.use for line in exported_lines}
    split_gold = {}
    for use, meaning in invariants.get_gold(lead).items():
        has_duplicate = not set(lead.views[use.lemma].lines[use].words).isdisjoint(inputs.DUPLICATED_MARKERS)
        if use in exported_uses or not (has_duplicate or split.is_divergent):
            split_gold[use] = meaning
    return split_gold


def export_split(world, chooser):
    lead = _choose_lead_with_gold(world, chooser)
    expected_gold = invariants.get_gold(lead)
    proportions = chooser.choose_one(_SPLIT_PROPORTIONS)
    is_first_split = not lead.replica.get_heads(events.SPLIT, proportions)
    if is_first_split and len({use.document for use in expected_gold}) <= len(list(filter(None, proportions))):
        raise StepNotApplicable
    format_name = chooser.choose_one(_RECORD_READERS)
    world.describe_step(f"{lead}: export {format_name} with the split {proportions}")
    try:
        report = lead.project.export(format_name, world.create_path("gold"), split=proportions)
    except SensetagError as error:
        # Duplicate sentences can join the few documents into fewer groups than there are partitions.
        require("too few" in str(error), "a split is refused only for lack of documents", str(error))
        world.statistics["refused splits"] += 1
        return lead
    exported_lines = _read_export(report, format_name)
    split = _combine_splits([head.value for head in lead.replica.get_heads(events.SPLIT, proportions)])
    _check_exported_gold(exported_lines, _select_split_gold(lead, split, exported_lines), "an export is the gold")
    _check_and_extend_split(split, exported_lines)
    lead.replica.write_value(events.SPLIT, proportions, split)
    return lead


def check_release(world, lead, name):
    """Check that a release has its frozen gold in every copy, and the same bytes whenever this file exports it."""
    invariant = "a release never changes"
    report = lead.project.export("jsonl", world.create_path("release"), release=name)
    [expected_gold] = lead.replica.get_values(events.RELEASE, name)
    _check_exported_gold(_read_export(report, "jsonl"), expected_gold, invariant)
    digests = [sha256(path.read_bytes()).hexdigest() for path in report.files]
    expected_digests = lead.model.release_digests.setdefault(name, digests)
    require(digests == expected_digests, invariant, f"the bytes of {name} in {lead} differ from its earlier export")


def freeze_release(world, chooser):
    lead = _choose_lead_with_gold(world, chooser)
    name = chooser.generate_name("v")
    world.describe_step(f"{lead}: freeze {name}")
    lead.project.freeze(name)
    lead.replica.write_value(events.RELEASE, name, invariants.get_gold(lead))
    check_release(world, lead, name)
    return lead


def export_release(world, chooser):
    lead = world.choose_lead_copy(chooser)
    name = chooser.choose_one(lead.replica.get_heads_by_key(events.RELEASE))
    world.describe_step(f"{lead}: export the release {name}")
    check_release(world, lead, name)
    return lead
