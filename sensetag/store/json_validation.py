"""Type checks for parsed JSON. Each returns the checked value, or raises ValueError."""

from collections.abc import Callable, Mapping


def require_string(value: object) -> str:
    """Return `value` if it is a string."""
    if not isinstance(value, str):
        raise ValueError(f"expected a string; got {type(value).__name__}")
    return value


def require_boolean(value: object) -> bool:
    """Return `value` if it is a boolean."""
    if not isinstance(value, bool):
        raise ValueError(f"expected a boolean; got {type(value).__name__}")
    return value


def require_integer(value: object) -> int:
    """Return `value` if it is an integer and not a boolean."""
    if not isinstance(value, int) or isinstance(value, bool):
        raise ValueError(f"expected an integer; got {type(value).__name__}")
    return value


def require_number(value: object) -> float:
    """Return `value` if it is a number. An integer stays an integer, so that it is written back unchanged."""
    if isinstance(value, float):
        return value
    return require_integer(value)


def require_optional_string(value: object) -> str | None:
    """Return `value` if it is a string or None."""
    return None if value is None else require_string(value)


def require_list[Item](value: object, require_item: Callable[[object], Item]) -> list[Item]:
    """Return the array `value`, with `require_item` applied to each item."""
    if not isinstance(value, list):
        raise ValueError(f"expected an array; got {type(value).__name__}")
    return [require_item(item) for item in value]


def require_string_list(value: object) -> list[str]:
    """Return `value` if it is an array of strings."""
    return require_list(value, require_string)


def require_mapping[Item](value: object, require_item: Callable[[object], Item]) -> dict[str, Item]:
    """Return the object `value`, with `require_item` applied to each of its values."""
    if not isinstance(value, dict):
        raise ValueError(f"expected an object; got {type(value).__name__}")
    return {key: require_item(item) for key, item in value.items()}


def require_fields(
    value: object, required: tuple[str, ...] = (), defaults: Mapping[str, object] | None = None
) -> dict[str, object]:
    """Return an object that has every `required` key, with `defaults` filled in. Any other key is an error."""
    fields = require_mapping(value, lambda item: item)
    defaults = defaults or {}
    if missing_keys := set(required) - fields.keys():
        raise ValueError(f"missing keys: {sorted(missing_keys)}")
    if unknown_keys := fields.keys() - {*required, *defaults}:
        raise ValueError(f"unknown keys: {sorted(unknown_keys)}")
    return {**defaults, **fields}
