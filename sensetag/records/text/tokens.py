"""The blocks of tokens that a corpus reader passes to the indexer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from sensetag.records.text.lines import Document

if TYPE_CHECKING:
    import pyarrow


@dataclass
class TokenBlock:
    """Consecutive tokens, dictionary-encoded. An offset counts from the first token, and may equal the token count."""

    types: list[str] | pyarrow.Array
    """`word<TAB>tag<TAB>lemma` strings, possibly with duplicates. The lemmatiser fills in an empty lemma."""
    type_indices: ArrayLike
    """Each token's index in `types`."""
    sentence_starts: ArrayLike = ()
    """The offsets at which a sentence starts."""
    documents: Sequence[tuple[int, Document]] = field(default_factory=list)
    """Each document that starts in the block, after the offset at which it starts."""
    no_space_offsets: ArrayLike = ()
    """The offsets of the tokens that have no space before them."""
    arcs: Sequence[str] = ()
    """Dependencies in the form of `encode_arc`, possibly with duplicates. Empty if the text was not parsed."""
    token_arcs: ArrayLike = ()
    """Each token's index in `arcs`."""
    xpos_tags: Sequence[str] = ()
    """The tags of CoNLL-U's XPOS column, possibly with duplicates. An empty string is no tag."""
    token_xpos_tags: ArrayLike = ()
    """Each token's index in `xpos_tags`."""
    layout: Sequence[tuple[int, str]] = ()
    """Each entry from `records.text.layout`, after the offset of its token."""
    has_exact_spacing: bool = False
    """Whether the spacing is known. If not, it is inferred in a document that has no `no_space_offsets`."""
    annotations: Sequence[str] | pyarrow.Array = ()
    """The `Sentence.annotation` of each sentence that has one."""
    annotation_offsets: ArrayLike = ()
    """The offset at which the sentence of each of `annotations` starts, in ascending order."""
