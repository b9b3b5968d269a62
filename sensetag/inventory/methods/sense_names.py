"""Parse user input into sense ids."""

from collections.abc import Iterable, Sequence

from sensetag.errors import SensetagError
from sensetag.records.lexicon import ESCAPES, NOT_THIS_LEMMA

_ESCAPE_BY_UPPERCASE_NAME = {escape.upper(): escape for escape in ESCAPES}


def parse_sense_ids(
    sense_inputs: Iterable[str], entry_ids: Sequence[str], has_dictionary: bool, allow_numbers: bool = True
) -> tuple[str, ...]:
    """Return the distinct sense ids that `sense_inputs` denote, in input order.

    An input in `entry_ids` denotes itself, and `X` denotes "not this lemma". With `has_dictionary`, escapes are
    matched in any letter case. With `allow_numbers`, and if no id is numeric, a number is a one-based index
    into `entry_ids`. Any other input is returned with only its surrounding whitespace removed.

    Raise `SensetagError` if "not this lemma" is combined with another sense.
    """
    id_by_alias = {"X": NOT_THIS_LEMMA}
    if has_dictionary:
        id_by_alias.update(_ESCAPE_BY_UPPERCASE_NAME)
    if allow_numbers and not any(sense_id.isdigit() for sense_id in entry_ids):
        for sense_number, sense_id in enumerate(entry_ids, 1):
            id_by_alias[str(sense_number)] = sense_id

    sense_ids = []
    for sense_input in sense_inputs:
        sense_id = sense_input.strip()
        if sense_id not in entry_ids:
            alias = sense_id.upper() if has_dictionary else sense_id
            sense_id = id_by_alias.get(alias, sense_id)
        sense_ids.append(sense_id)

    distinct_ids = tuple(dict.fromkeys(sense_ids))
    if NOT_THIS_LEMMA in distinct_ids and len(distinct_ids) > 1:
        raise SensetagError("A line that is not this lemma cannot have a sense too.")
    return distinct_ids
