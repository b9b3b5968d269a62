"""Join the documents that share a sentence, so that they can go to one partition."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sensetag.gold.methods.document_splits import DocumentKey, LineGroups


def list_linked_groups(groups: LineGroups, digests_by_line_id: Mapping[str, Sequence[str]]) -> list[list[DocumentKey]]:
    """Return the keys of the groups that contain each shared sentence. Sentences in fewer groups come first."""
    keys_by_digest = defaultdict(set)
    for document_key, lines in groups.items():
        for _, line_id in lines:
            for digest in digests_by_line_id.get(line_id, ()):
                keys_by_digest[digest].add(document_key)
    links = [sorted(keys) for keys in keys_by_digest.values() if len(keys) > 1]
    return sorted(links, key=lambda keys: (len(keys), keys))


def join_linked_groups(groups: LineGroups, links: Sequence[Sequence[DocumentKey]], max_line_count: float) -> LineGroups:
    """Join the groups of each of `links`, unless the result would have more than `max_line_count` lines."""
    joined_groups = {key: list(lines) for key, lines in groups.items()}
    parent_by_key: dict[DocumentKey, DocumentKey] = {}

    def find_root(key: DocumentKey) -> DocumentKey:
        while key in parent_by_key:
            key = parent_by_key[key]
        return key

    for link in links:
        roots = {find_root(key) for key in link}
        if sum(len(joined_groups[root]) for root in roots) > max_line_count:
            continue
        largest_root = max(roots, key=lambda root: (len(joined_groups[root]), root))
        for root in sorted(roots - {largest_root}):
            joined_groups[largest_root] += joined_groups.pop(root)
            parent_by_key[root] = largest_root
    return joined_groups
