"""The error with which an import asks the user for a decision."""

from sensetag.errors import SensetagError


class ImportDecisionError(SensetagError):
    """An import stored nothing, because it would replace or dispute tags without having been asked to.

    Args:
        problem: The conflict, without a remedy.
        can_replace: Whether repeating the import with `replace=True` resolves it.
        suggested_annotator: An unused name with which repeating the import resolves it. Empty if no name does.
    """

    def __init__(self, problem: str, can_replace: bool, suggested_annotator: str) -> None:
        self.problem = problem
        self.can_replace = can_replace
        self.suggested_annotator = suggested_annotator
        sentences = [problem, "Nothing was imported."]
        if suggested_annotator:
            sentences.append("To add the file's tags as another annotator's, give a name (--annotator).")
        if can_replace:
            sentences.append("To replace the earlier tags, use --replace.")
        super().__init__(" ".join(sentences))
