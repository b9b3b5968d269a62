"""The files of one history, each paired with the oracle's record of what it has received."""

import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import sensetag
from tests.histories import inputs, observation
from tests.histories.choices import StepNotApplicable
from tests.histories.observation import require
from tests.histories.oracle import events
from tests.histories.oracle.gold import Entry
from tests.histories.oracle.replica import Replica

ANNOTATORS = ("Ann", "Bo", "Cy")
LEAD_COPY_NAMES = ("A", "B", "C")
MAX_PACK_COUNT = 4


class RegisterChange(NamedTuple):
    kind: str
    key: object
    before: list
    """The values of the heads."""
    after: list


class UndoStep(NamedTuple):
    lemma: str
    changes: list


@dataclass
class FileModel:
    """The oracle's state of one file. It travels with copies and backups."""

    replica: Replica
    undo_stacks: defaultdict = field(default_factory=lambda: defaultdict(list))
    """Each person's list of `UndoStep`."""
    redo_stacks: defaultdict = field(default_factory=lambda: defaultdict(list))
    release_digests: dict = field(default_factory=dict)
    """The digests of the files that each release has exported from this file."""

    def copy(self):
        model = FileModel(replica=self.replica.copy(), release_digests=dict(self.release_digests))
        model.undo_stacks.update({person: list(steps) for person, steps in self.undo_stacks.items()})
        model.redo_stacks.update({person: list(steps) for person, steps in self.redo_stacks.items()})
        return model


class ProjectFile:
    """An open project file."""

    def __init__(self, name, path, model):
        self.name = name
        self.project = sensetag.Project(path)
        self.model = model
        self.entry = Entry(states={})

    def __str__(self):
        return self.name

    @property
    def replica(self):
        return self.model.replica

    def list_annotator_names(self):
        return [annotator.name for annotator in self.project.list_annotators()]

    def get_annotator_name(self, person):
        """Return the name that this file has for `person`. Every name that the machine gives ends with the person."""
        if person == events.LEAD:
            return sensetag.LEAD
        if person == events.CHECKER:
            return sensetag.CHECKER
        names = [name for name in self.list_annotator_names() if name.endswith(person)]
        require(len(names) <= 1, "a person is one annotator", f"{self} has {names}")
        if names:
            return names[0]
        if any(event.key == person for event in self.replica.list_events(events.NAME)):
            # The person was renamed and then withdrawn, so their first name would denote someone new.
            raise StepNotApplicable
        return person

    def get_current_values(self, kind, key):
        """Return the values that an undo restores. A sense that does not exist yet counts as retired."""
        if kind == events.SENSE:
            return [self.entry.states.get(key, events.SenseState(status=events.RETIRED))]
        default = events.TagValue() if kind == events.TAG else False
        return self.replica.get_values(kind, key, default)

    def record_undoable_step(self, person, lemma, writes):
        """Record (kind, key, value) triples as events, and as one step on the undo stack of `person`."""
        changes = []
        for kind, key, value in writes:
            before = self.get_current_values(kind, key)
            changes.append(RegisterChange(kind=kind, key=key, before=before, after=[value]))
            self.replica.write_value(kind, key, value)
        if changes:
            self.model.undo_stacks[person].append(UndoStep(lemma=lemma, changes=changes))
            self.model.redo_stacks[person].clear()


class LeadCopy(ProjectFile):
    def __init__(self, name, path, model):
        super().__init__(name, path, model)
        self.views = {}
        """The `LemmaView` of each lemma in the sample, as verified after the last step."""
        self.backups = []
        """(`Backup`, `FileModel`) pairs."""

    def list_lemmas(self):
        return list(self.views)

    def record_new_senses(self, states=None):
        """Record the first event of each stored sense that has none. Its state is active unless it is in `states`."""
        known_meanings = {event.key for event in self.replica.list_events(events.SENSE)}
        for meaning in observation.read_stored_senses(self.project):
            if meaning not in known_meanings:
                self.replica.write_value(events.SENSE, meaning, (states or {}).get(meaning, events.SenseState()))


class Pack(ProjectFile):
    def __init__(self, name, path, model, owner, serials):
        super().__init__(name, path, model)
        self.owner = owner
        self.serials = set(serials)
        """The serial numbers of the issues that the pack holds or supersedes."""

    def list_lemmas(self):
        return self.project.lemmas()

    def update_entry(self, states, private_meanings):
        """Replace what the pack knows of each meaning in `states`."""
        private_meanings = self.entry.private_meanings.difference(states) | private_meanings
        self.entry = Entry(states=self.entry.states | states, private_meanings=private_meanings)


class ClosedFile(NamedTuple):
    """A file that a restore set aside."""

    name: str
    path: Path
    replica: Replica

    def __str__(self):
        return self.name


class World:
    def __init__(self, templates, has_ids):
        self.templates = templates
        self.directory = Path(mkdtemp(dir=templates.directory))
        self.lead_copies = {}
        self.packs = []
        self.closed_files = []
        self.rule_markers = set()
        """The (person, marker) pairs that have had a rule. Each gets one, so that rules never compete."""
        self.paraphrased_meanings = set()
        self.statistics = Counter()
        self.trace = []
        """For each step that was applied, a description of each of its calls."""
        self._serials = count(1)

        path = self.create_path("study.sensetag")
        shutil.copy(templates.get_project_path(has_ids), path)
        lead = LeadCopy("A", path, FileModel(Replica(interned_events={})))
        lead.replica.write_value(events.SAMPLE, None, frozenset(lead.project.lemmas()))
        lead.replica.write_value(events.DICTIONARY, None, inputs.build_first_dictionary(has_ids))
        lead.record_new_senses()
        self.lead_copies[lead.name] = lead
        self.initial_meanings = set(lead.replica.get_heads_by_key(events.SENSE))

    def generate_serial(self):
        return next(self._serials)

    def create_path(self, filename):
        """Return a path in a new directory."""
        directory = self.directory / f"directory-{self.generate_serial()}"
        directory.mkdir()
        return directory / filename

    def describe_step(self, description):
        """Add to the trace. Call this before the product, so that the trace includes a step that raises."""
        self.trace[-1].append(description)

    def choose_lead_copy(self, chooser):
        return chooser.choose_one(self.lead_copies.values())

    def list_open_files(self):
        return [*self.lead_copies.values(), *self.packs]

    def close(self):
        for file in self.list_open_files():
            file.project.close(back_up=False)
        shutil.rmtree(self.directory)
