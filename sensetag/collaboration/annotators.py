"""List and rename annotators."""

from sensetag.errors import SensetagError
from sensetag.project.workspace import (
    Workspace,
    normalize_annotator_name,
    require_lead,
    resolve_existing_annotator,
    resolve_unreserved_annotator,
)
from sensetag.records.history import Annotator
from sensetag.store.tables import annotator_table


def list_annotators(workspace: Workspace) -> list[Annotator]:
    """Return the project's annotators, sorted by name."""
    with workspace.read_transaction() as db:
        return [Annotator(name=name) for name in annotator_table.list_annotators(db)]


def rename_annotator(workspace: Workspace, old_name: str, new_name: str) -> None:
    """Change an annotator's name. Their tags, rulings on those, and packs that are out stay theirs."""
    with workspace.write_transaction() as db:
        require_lead(db)
        annotator = resolve_unreserved_annotator(db, old_name)
        resolve_existing_annotator(db, annotator)
        resolve_unreserved_annotator(db, new_name)
        name = normalize_annotator_name(new_name)
        other_names = annotator_table.get_identities(db).keys() - {annotator}
        if name.casefold() in map(str.casefold, other_names):
            raise SensetagError(f"Another annotator is called {name}. Choose another name.")
        if name != annotator:
            annotator_table.rename_annotators(db, {annotator: name})
