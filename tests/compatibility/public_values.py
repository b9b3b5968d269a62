"""Convert API return values and signatures to JSON, without class or module names."""

import dataclasses
import inspect
from annotationlib import Format
from collections.abc import Mapping, Sequence, Set
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np

import sensetag

INTERNAL_MEMBERS = {"homes"}
"""Members of released values that were undocumented lookup tables, and are not pinned."""


def list_record_members(record_class):
    """List the public fields and properties of a named tuple or dataclass."""
    if dataclasses.is_dataclass(record_class):
        field_names = [field.name for field in dataclasses.fields(record_class)]
    else:
        field_names = list(record_class._fields)
    attributes = inspect.getmembers_static(record_class)
    property_names = [name for name, attribute in attributes if isinstance(attribute, property | cached_property)]
    names = set(field_names + property_names) - INTERNAL_MEMBERS
    return sorted(name for name in names if not name.startswith("_"))


class ValueSerializer:
    """Serializes values through their public members.

    `released_member_lists` holds the member names of each record type in the release. A record is serialized through
    the longest list that it satisfies, so adding a member is compatible, and removing or renaming one is not.
    With None, every public member is serialized.
    """

    def __init__(self, released_member_lists):
        self.released_member_lists = released_member_lists
        self.members_by_class = {}

    def select_members(self, record_class):
        if record_class not in self.members_by_class:
            members = list_record_members(record_class)
            candidates = [names for names in self.released_member_lists or () if set(names) <= set(members)]
            self.members_by_class[record_class] = max(candidates, key=len, default=members)
        return self.members_by_class[record_class]

    def serialize_record(self, record):
        members = {name: self.serialize(getattr(record, name)) for name in self.select_members(type(record))}
        if isinstance(record, tuple):
            # Callers unpack and index named tuples, so the field order is part of the interface.
            members["<tuple>"] = " ".join(record._fields)
        return members

    def serialize(self, value):
        if value is None or isinstance(value, bool | int | float | str):
            return value.item() if isinstance(value, np.generic) else value
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, Path):
            return f"<path> {value.as_posix()}"
        if isinstance(value, datetime):
            return "<datetime>"
        if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
            return self.serialize_record(value)
        if isinstance(value, Mapping):
            return {str(key): self.serialize(item) for key, item in value.items()}
        if isinstance(value, Set):
            return sorted(map(self.serialize, value))
        if isinstance(value, Sequence):
            return [self.serialize(item) for item in value]
        if isinstance(value, sensetag.SensetagError):
            return {name: self.serialize(getattr(value, name)) for name in ("path", "problem", "remedy")}
        return "<callable>" if callable(value) else "<object>"

    def format_signature(self, function):
        """Format the parameter names, kinds and defaults of `function`."""
        parameters = []
        for parameter in inspect.signature(function, annotation_format=Format.STRING).parameters.values():
            default = parameter.default
            if default is not parameter.empty:
                default = self.serialize(default)
            parameters.append(parameter.replace(annotation=parameter.empty, default=default))
        return str(inspect.Signature(parameters))
