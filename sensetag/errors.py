"""Errors caused by the user's input or environment. Any other exception is a bug."""


class SensetagError(Exception):
    """An error whose message tells the user the problem and the remedy."""


class InputError(SensetagError):
    """An error in an input file, with its 1-based `line` number if that is known."""

    def __init__(self, file: object, problem: str, line: int | None = None) -> None:
        location = f"{file}, line {line}" if line else file
        super().__init__(f"{location}: {problem}")
        self.file = str(file)
        self.problem = problem
        self.line = line

    def __reduce__(self) -> tuple[type, tuple[str, str, int | None]]:
        """Pickle the constructor's arguments, so that a worker process can return the error."""
        return type(self), (self.file, self.problem, self.line)


class BadRowError(InputError):
    """An error that is confined to one row or record. The reader skips it if `skip_bad_rows` is set."""


class BadFileError(BadRowError):
    """An error that is confined to one of a corpus's files. `skip_bad_rows` skips the rest of that file."""


class ReaderOptionError(InputError):
    """A file needs a reader option. `description` omits `remedy`, which names a command-line option."""

    def __init__(self, file: object, problem: str, remedy: str, line: int | None = None) -> None:
        self.description = str(InputError(file, problem, line))
        self.remedy = remedy
        super().__init__(file, f"{problem} {remedy}", line)


class PatternError(SensetagError):
    """An invalid CQL pattern. `position` is the 0-based offset of the invalid character."""

    def __init__(self, problem: str, position: int = 0) -> None:
        super().__init__(f"{problem} (at character {position + 1} of the pattern)")
        self.problem = problem
        self.position = position


class QueryWarning(UserWarning):
    """A query that has hits also names a tag or a metadata value that the corpus lacks."""


class MissingDataError(SensetagError):
    """Required NLTK data packages are not installed. `title_by_package` gives each one's display name."""

    def __init__(self, title_by_package: dict[str, str]) -> None:
        self.title_by_package = title_by_package
        self.packages = list(title_by_package)
        self.joined_titles = _join_titles(list(title_by_package.values()))
        super().__init__(
            f"This needs {self.joined_titles}. Run `sensetag data --download` or `sensetag data --folder FOLDER`, "
            "or set NLTK_DATA to a folder of NLTK's data."
        )


class Cancelled(SensetagError):
    """Raised by a progress callback to cancel the operation, which then leaves no partial result."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


def _join_titles(titles: list[str]) -> str:
    """Join `titles` in the form "A, B and C"."""
    if len(titles) < 2:
        return "".join(titles)
    return f"{', '.join(titles[:-1])} and {titles[-1]}"
