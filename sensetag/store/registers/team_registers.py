"""The registers of the team: annotators' names, assignments and packs."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlite_utils import Database

from sensetag.records.formatting import format_count
from sensetag.records.team import ASSIGNED, OVERLAPS, REFERRED
from sensetag.store import setting_serializers, settings
from sensetag.store.registers.register import Register, Watch, rename_line_list, watch_settings
from sensetag.store.tables import annotator_table, assignment_table, pack_table, sample_table, version_table
from sensetag.store.tables.annotator_table import AnnotatorNames


class AnnotatorNameRegister(Register):
    """The name of a renamed annotator. The key is the identity, without letter case."""

    kind = "annotator name"
    watches = (Watch("annotators", "{row}.identity", "{row}.name != {row}.identity", "name"),)

    def select_changed_keys(self, db: Database, keys_by_kind: Mapping[str, Sequence[str]]) -> Collection[str]:
        """Remove the letter case."""
        return [identity.casefold() for identity in keys_by_kind.get(self.kind, ())]

    def _get_original_name(self, db: Database, key: str) -> str:
        identity = annotator_table.get_identity(db, AnnotatorNames(db).get_name(key))
        return annotator_table.get_original_name(identity)

    def read_value(self, db: Database, key: str) -> Any:
        """Return the name, unless it is the original one."""
        name = AnnotatorNames(db).get_name(key)
        return None if name == self._get_original_name(db, key) else name

    def update_tables(self, db: Database, keys: Collection[str]) -> None:
        """Give every annotator their logged name. If two have one name, a renamed one is numbered."""
        name_by_identity = {identity: name for name, identity in annotator_table.get_identities(db).items()}
        logged_names = self.read_logged_values(db, [identity.casefold() for identity in name_by_identity])
        used_names: set[str] = set()
        new_names = {}
        for identity in sorted(name_by_identity, key=lambda item: (bool(logged_names[item.casefold()]), item)):
            requested_name = logged_names[identity.casefold()] or annotator_table.get_original_name(identity)
            name = annotator_table.choose_unused_name(requested_name, used_names)
            used_names.add(name.casefold())
            if name != name_by_identity[identity]:
                new_names[name_by_identity[identity]] = name
        if new_names:
            annotator_table.rename_annotators(db, new_names)

    def describe_subject(self, db: Database, key: str) -> str:
        """Give the original name."""
        return f"the name of {self._get_original_name(db, key)}"

    def describe_value(self, db: Database, key: str, value: Any) -> str:
        """Return the name."""
        return value or self._get_original_name(db, key)

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Give the old and the new names."""
        return " ".join(
            f"Renamed {self.describe_value(db, key, old_name)} to {self.describe_value(db, key, new_name)}."
            for key, (old_name, new_name) in changes.items()
        )


class PlanRegister(Register):
    """The assignment plan, with each annotator's lines as [lemma, identity, line ids]."""

    kind = "plan"
    watches = (
        watch_settings(settings.PLAN.key, settings.PILOT_LINE_COUNT.key),
        Watch("assignments", condition_sql=f"{{row}}.kind = '{ASSIGNED}'"),
    )

    def read_value(self, db: Database, key: str) -> Any:
        """Return the plan and its assignments."""
        plan = settings.PLAN.get_value(db)
        pilot_line_count = settings.PILOT_LINE_COUNT.get_value(db)
        if plan is None and not pilot_line_count:
            return None
        stored_plan = None
        if plan:
            stored_plan = setting_serializers.serialize_plan(plan.rename_annotators(annotator_table.get_identities(db)))
        rows = db.execute(
            f"""SELECT lemma, identity, group_concat(line, char(10)) FROM assignments
            JOIN annotators ON name = annotator WHERE kind = '{ASSIGNED}' GROUP BY lemma, annotator"""
        )
        line_lists = sorted([lemma, identity, sorted(line_ids.split("\n"))] for lemma, identity, line_ids in rows)
        # Two copies may have given the same ids to different text.
        sql = "SELECT fingerprint FROM lines WHERE id IN (SELECT line FROM assignments WHERE kind = ?) ORDER BY 1"
        text_digest = version_table.compute_digest(
            version_table.serialize_value(db.execute(sql, [ASSIGNED]).fetchall())
        )
        return {"plan": stored_plan, "pilot_lines": pilot_line_count, "lines": line_lists, "text": text_digest}

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Replace the plan and its assignments."""
        value = value or {"plan": None, "pilot_lines": 0, "lines": []}
        names = AnnotatorNames(db)
        plan = None
        if value["plan"]:
            plan = setting_serializers.deserialize_plan(value["plan"])
            plan = plan.rename_annotators({identity: names.register_identity(identity) for identity in plan.annotators})
        settings.PLAN.set_value(db, plan)
        settings.PILOT_LINE_COUNT.set_value(db, int(value["pilot_lines"]))
        db.execute("DELETE FROM assignments WHERE kind = ?", [ASSIGNED])
        for lemma, identity, line_ids in value["lines"]:
            assignment_table.assign_stored_lines(db, lemma, names.register_identity(identity), line_ids, ASSIGNED)

    def rename_lines(self, value: Any, line_ids: Mapping[str, str]) -> Any:
        """Rename the assigned lines."""
        line_lists = []
        for lemma, identity, assigned_ids in value["lines"]:
            line_lists.append([lemma, identity, sorted(rename_line_list(assigned_ids, line_ids))])
        return value | {"lines": line_lists}

    def describe_subject(self, db: Database, key: str) -> str:
        """Name the assignments."""
        return "the assignments"

    def describe_value(self, db: Database, key: str, value: Any) -> str:
        """Give the annotators and the overlap."""
        if not value or not value["plan"]:
            return "everyone has every line"
        names = AnnotatorNames(db)
        annotators = ", ".join(map(names.get_name, value["plan"]["annotators"]))
        overlap = OVERLAPS[value["plan"]["overlap"]]
        line_count = sum(len(line_ids) for _, _, line_ids in value["lines"])
        return f"{format_count(line_count, 'line')} for {annotators} ({overlap[0].lower()}{overlap[1:]})"

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Describe the new assignments."""
        [(key, (_, value))] = changes.items()
        return f"Set the assignments: {self.describe_value(db, key, value)}."


class ExtraAssignmentsRegister(Register):
    """The referrals and spot check lines of the lemma that is the key, as [identity, line id, kind, fingerprint]."""

    kind = "extra assignments"
    watches = (Watch("assignments", "{row}.lemma", f"{{row}}.kind != '{ASSIGNED}'"),)
    reports_conflicts = False

    def read_value(self, db: Database, key: str) -> Any:
        """Return the sorted assignments."""
        sql = """SELECT identity, line, kind, fingerprint FROM assignments JOIN annotators ON name = annotator
            JOIN lines ON lines.id = line WHERE assignments.lemma = ? AND kind != ? ORDER BY identity, line"""
        return db.execute(sql, [key, ASSIGNED]).fetchall() or None

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Replace the assignments. They take precedence over the plan's, whichever arrives first."""
        names = AnnotatorNames(db)
        db.execute("DELETE FROM assignments WHERE lemma = ? AND kind != ?", [key, ASSIGNED])
        for identity, line_id, kind, _ in value or ():
            annotator = names.register_identity(identity)
            db.execute("DELETE FROM assignments WHERE (lemma, annotator, line) = (?, ?, ?)", [key, annotator, line_id])
            assignment_table.assign_stored_lines(db, key, annotator, [line_id], kind)

    def combine_values(self, values: Sequence[Any]) -> Any:
        """Return the assignments of every copy."""
        rows: set[tuple[str, ...]] = set()
        for value in filter(None, values):
            rows.update(map(tuple, value))
        return sorted(rows)

    def rename_lines(self, value: Any, line_ids: Mapping[str, str]) -> Any:
        """Rename the assigned lines."""
        return sorted([identity, line_ids.get(line_id, line_id), *others] for identity, line_id, *others in value)

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Count the new referrals or spot check lines."""
        new_kinds = []
        for old_value, new_value in changes.values():
            old_rows = set(map(tuple, old_value or ()))
            new_kinds += [kind for _, _, kind, _ in set(map(tuple, new_value or ())) - old_rows]
        if not new_kinds:
            return ""
        line_count = format_count(len(new_kinds), "line")
        return f"Referred {line_count}." if REFERRED in new_kinds else f"Drew {line_count} for a spot check."


class PackRegister(Register):
    """One pack, whose id is the key: its annotator's identity and, until it comes back, its lines by lemma."""

    kind = "pack"
    watches = (Watch("packs", "{row}.id"), Watch("packed_lines", "{row}.pack"))
    reports_conflicts = False

    def read_value(self, db: Database, key: str) -> Any:
        """Return the annotator and the awaited lines."""
        identity = pack_table.get_pack_owners(db).get(key)
        return identity and {"annotator": identity, "lines": pack_table.get_packed_lines(db, key)}

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Replace the record of the pack."""
        pack_table.delete_pack(db, key)
        if value:
            name = AnnotatorNames(db).register_identity(value["annotator"])
            pack_table.add_pack(db, key, annotator_table.get_identity(db, name), value["lines"])
            sample_table.mark_lemmas_packed(db, value["lines"])

    def combine_values(self, values: Sequence[Any]) -> Any:
        """A pack that has come back to any copy is no longer awaited."""
        return min(filter(None, values), key=lambda value: len(value["lines"]))

    def rename_lines(self, value: Any, line_ids: Mapping[str, str]) -> Any:
        """Rename the awaited lines."""
        return value | {"lines": {lemma: rename_line_list(ids, line_ids) for lemma, ids in value["lines"].items()}}

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Describe a new pack."""
        for _, value in changes.values():
            if value and value["lines"]:
                line_count = format_count(sum(map(len, value["lines"].values())), "line")
                return f"Made a pack of {line_count} for {AnnotatorNames(db).get_name(value['annotator'])}."
        return ""


ANNOTATOR_NAME = AnnotatorNameRegister()
ASSIGNMENT_REGISTERS: list[Register] = [PlanRegister(), ExtraAssignmentsRegister(), PackRegister()]
