"""Interpret dependency labels, whichever scheme they belong to.

The schemes are Universal Dependencies (UD), Stanford and ClearNLP (spaCy's English pipelines), TIGER (spaCy's German
pipelines), Hamburg (ParZu), Alpino, Prague and CoNLL-2008.
"""

from enum import Enum, auto
from functools import lru_cache

UNSPECIFIED_RELATION = "dep"
ROOT_RELATION = "root"

_PARTICLE_RELATION = "compound:prt"
_UNIVERSAL_RELATIONS = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse dislocated expl fixed
    flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum root vocative
    xcomp""".split()  # noqa: SIM905 - as a list, this would take 37 lines.
)
_LABELS_BY_UNIVERSAL_RELATION = {
    "obj": ("dobj", "oa", "oa2", "obja", "obja2", "obj1"),
    "iobj": ("dative", "da", "objd", "obj2"),
    "nsubj": ("sb", "subj", "sbj", "su", "suj"),
    "nsubj:pass": ("nsubjpass",),
    "csubj:pass": ("csubjpass",),
    "aux:pass": ("auxpass",),
    "acl:relcl": ("relcl", "rcmod", "rc"),
    "nmod:poss": ("poss",),
    "compound": ("nn",),
    _PARTICLE_RELATION: ("prt", "svp", "avz", "compound:preverb"),
}
_UNIVERSAL_RELATION_BY_LABEL = {
    label: relation for relation, labels in _LABELS_BY_UNIVERSAL_RELATION.items() for label in labels
}
_TIGER_NOUN_KERNEL = "nk"
"""Relates an article or an adjective to its noun, and a noun to its preposition."""
_GENERAL_MODIFIER_LABELS = (_TIGER_NOUN_KERNEL, "mo", "atr", "adv", "mod")
"""Labels whose dependent may be of any word class."""
_MODIFIER_TAG_PREFIXES = ("ADJ", "ADV")
"""In UPOS and in STTS, the tag set of TIGER."""
_ADPOSITION_TAG_PREFIXES = ("ADP", "APP")
_NOUN_TAGS = ("NOUN", "PROPN", "PRON", "NN", "NE", "PPER")


class GrammaticalFunction(Enum):
    """What a dependent is to its head."""

    OBJECT = auto()
    SUBJECT = auto()
    MODIFIER = auto()


_FUNCTION_BY_RELATION = {
    "obj": GrammaticalFunction.OBJECT,
    "nsubj:pass": GrammaticalFunction.OBJECT,
    "nsubj": GrammaticalFunction.SUBJECT,
    "obl:agent": GrammaticalFunction.SUBJECT,
    "amod": GrammaticalFunction.MODIFIER,
    "advmod": GrammaticalFunction.MODIFIER,
    "compound": GrammaticalFunction.MODIFIER,
    _PARTICLE_RELATION: None,
}


@lru_cache(maxsize=1024)
def convert_to_universal_relation(label: str) -> str:
    """Return the UD relation that corresponds to `label`, or `UNSPECIFIED_RELATION` if none does."""
    relation = label.lower()
    if relation in _UNIVERSAL_RELATION_BY_LABEL:
        return _UNIVERSAL_RELATION_BY_LABEL[relation]
    main_type, _, subtype = relation.partition(":")
    if main_type not in _UNIVERSAL_RELATIONS:
        return UNSPECIFIED_RELATION
    return relation if subtype.isascii() and subtype.isalpha() else main_type


def is_verb_particle(relation: str) -> bool:
    """Return whether `relation` attaches a particle or a separated prefix to its verb, as in `compound:prt`."""
    return convert_to_universal_relation(relation) == _PARTICLE_RELATION


def classify_relation(label: str, dependent_tag: str, head_tag: str) -> GrammaticalFunction | None:
    """Return the function that `label` marks, if any. A passive's subject counts as an object.

    `dependent_tag` and `head_tag` are part-of-speech tags, which disambiguate the labels with several functions.
    """
    lowercase_label = label.lower()
    if lowercase_label == "pobj":
        return GrammaticalFunction.OBJECT
    has_adposition_head = head_tag.startswith(_ADPOSITION_TAG_PREFIXES)
    if lowercase_label == _TIGER_NOUN_KERNEL and has_adposition_head:
        return GrammaticalFunction.OBJECT if dependent_tag in _NOUN_TAGS else None
    if lowercase_label in _GENERAL_MODIFIER_LABELS:
        return GrammaticalFunction.MODIFIER if dependent_tag.startswith(_MODIFIER_TAG_PREFIXES) else None
    relation = convert_to_universal_relation(label)
    main_type, _, _ = relation.partition(":")
    return _FUNCTION_BY_RELATION.get(relation, _FUNCTION_BY_RELATION.get(main_type))
