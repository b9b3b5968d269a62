"""Each token's dependency relation and head."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sensetag.index.attribute import TokenAttribute
from sensetag.records.text.lines import decode_arc


class DependencyArcs(NamedTuple):
    """The dependency parse of a text.

    An arc is a relation and the offset to the head. A text has few distinct arcs, so they are dictionary-encoded.
    """

    arc_index_by_token: np.ndarray
    """For each token, the index of its arc in `arcs`."""
    arcs: pa.Array
    """The distinct arcs, as `encode_arc` writes them."""
    head_offsets: np.ndarray
    """For each arc, the head's position minus the dependent's; 0 if there is no head."""
    relations: TokenAttribute
    """Each arc's relation. Arc indices serve as the attribute's types."""

    @classmethod
    def from_arcs(cls, arc_index_by_token: np.ndarray, arcs: pa.Array) -> DependencyArcs:
        """Decode each of the distinct `arcs` into its head offset and relation."""
        decoded_arcs = [decode_arc(arc) for arc in arcs.to_pylist()]
        head_offsets = [head_offset for head_offset, _ in decoded_arcs]
        relations = [relation for _, relation in decoded_arcs]
        return cls(
            arc_index_by_token=arc_index_by_token,
            arcs=arcs,
            head_offsets=np.array(head_offsets, np.int64),
            relations=TokenAttribute.encode_strings(pa.array(relations, pa.string())),
        )

    def find_heads(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the position of each token's head, and a mask of the tokens that have a head."""
        head_offsets = self.head_offsets.take(self.arc_index_by_token.take(positions, mode="clip"))
        return positions + head_offsets, head_offsets != 0
