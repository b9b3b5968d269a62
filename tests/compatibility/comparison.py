"""Find the differences between a scenario's run and its snapshot. Additions are compatible, and are not reported."""

import ast

from tests.compatibility.normalization import abbreviate

ABSENT = "<absent>"


def remove_added_keys(value, released_values):
    """Return the JSON `value` without the keys that none of `released_values` has at the same position.

    `released_values` may be abbreviated, so each item of a list is compared with all the items that were kept.
    """
    if isinstance(value, list):
        released_items = [item for items in released_values if isinstance(items, list) for item in items]
        return [remove_added_keys(item, released_items) for item in value]
    mappings = [mapping for mapping in released_values if isinstance(mapping, dict)]
    if not isinstance(value, dict) or not mappings or any("..." in mapping for mapping in mappings):
        return value
    members = {}
    for key, member in value.items():
        if released_members := [mapping[key] for mapping in mappings if key in mapping]:
            members[key] = remove_added_keys(member, released_members)
    return members


def parse_parameters(signature):
    return ast.parse(f"def function{signature}: pass").body[0].args


def remove_added_parameters(signature, released_signature):
    """Return `signature` without its new optional parameters, unless they move a released positional one."""
    parameters = parse_parameters(signature)
    released_parameters = parse_parameters(released_signature)
    released_names = {node.arg for node in ast.walk(released_parameters) if isinstance(node, ast.arg)}
    while parameters.defaults and parameters.args and parameters.args[-1].arg not in released_names:
        parameters.args.pop()
        parameters.defaults.pop()
    for index in reversed(range(len(parameters.kwonlyargs))):
        if parameters.kw_defaults[index] and parameters.kwonlyargs[index].arg not in released_names:
            del parameters.kwonlyargs[index]
            del parameters.kw_defaults[index]
    return f"({ast.unparse(parameters)})"


def remove_added_options(descriptions, released_descriptions):
    """Return a command's parameter `descriptions` without the new options that are not required."""
    released_flags = {description.split()[0] for description in released_descriptions}
    kept_descriptions = []
    for description in descriptions:
        flag, *properties = description.split()
        if not flag.startswith("-") or flag in released_flags or "required" in properties:
            kept_descriptions.append(description)
    return kept_descriptions


def remove_signature_additions(signature, released_signature):
    if isinstance(signature, list) and isinstance(released_signature, list):
        return remove_added_options(signature, released_signature)
    if signature != released_signature and signature[0] == released_signature[0] == "(":
        return remove_added_parameters(signature, released_signature)
    return signature


def find_changed_values(released, actual, path="$"):
    """Return the actual value at each of the innermost paths where it differs from `released`."""
    changes = {}
    if isinstance(released, dict) and isinstance(actual, dict):
        for key in sorted(released.keys() | actual.keys()):
            changes |= find_changed_values(released.get(key, ABSENT), actual.get(key, ABSENT), f"{path}.{key}")
    elif isinstance(released, list) and isinstance(actual, list) and len(released) == len(actual):
        for index, released_item in enumerate(released):
            changes |= find_changed_values(released_item, actual[index], f"{path}[{index}]")
    elif released != actual or isinstance(released, bool) != isinstance(actual, bool):
        changes[path] = actual
    return changes


def find_changes(snapshot, recorder):
    """Return each new value in `recorder`, by the key of its signature or result and by its path in that."""
    changes = {}
    for key, released in snapshot["signatures"].items():
        actual = remove_signature_additions(recorder.signatures.get(key, ABSENT), released)
        for path, value in find_changed_values(released, actual).items():
            changes[f"signature of {key}", path] = value
    for key in snapshot["results"] | recorder.results:
        released = snapshot["results"].get(key, ABSENT)
        actual = recorder.results.get(key, ABSENT)
        # The API's dicts are keyed by data. `ValueSerializer` has already omitted its records' new members.
        if key.startswith("$ ") and abbreviate(actual) != released:
            actual = remove_added_keys(actual, [released])
        for path, value in find_changed_values(released, abbreviate(actual)).items():
            changes[key, path] = value
    return changes
