"""Write the counts in resources/spectra and resources/semcor from the public data that they are derived from.

Usage: python tools/derive_resources.py DATA_DIRECTORY
"""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from zipfile import ZipFile

from sensetag.files.sources import InputFile, open_input_files
from sensetag.formats.corpora.semcor import read_semcor_documents

RESOURCES_DIRECTORY = Path(__file__).resolve().parent.parent / "resources"
MAX_FREQUENCY = 6000
MIN_LINE_COUNT = 5
BROWN_TEXT_PATTERN = re.compile(r"brown/c[a-r]\d\d$")
BNC_LOW_FREQUENCY_SPECTRUM = {1: 486507, 2: 123633, 3: 58821, 4: 36289}
"""Type counts by frequency, from Table 1 of Kilgarriff (2004)."""


def write_resource(name: str, comments: Sequence[str], rows: Sequence[str]) -> None:
    """Write `comments` and `rows` to the resource `name`.tsv."""
    path = RESOURCES_DIRECTORY / f"{name}.tsv"
    path.parent.mkdir(exist_ok=True)
    lines = [f"# {comment}" for comment in comments]
    lines.extend(rows)
    path.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")


def write_spectrum(name: str, credit_lines: Sequence[str], spectrum: Counter[int]) -> None:
    """Write `spectrum`, the number of types with each frequency, up to `MAX_FREQUENCY`."""
    rows = [f"{frequency}\t{spectrum[frequency]}" for frequency in sorted(spectrum) if frequency <= MAX_FREQUENCY]
    write_resource(f"spectra/{name}", [*credit_lines, "frequency\titems"], rows)


def derive_brown_spectrum(data_directory: Path) -> None:
    """Write the frequency spectrum of the Brown corpus."""
    word_counts: Counter[str] = Counter()
    with ZipFile(data_directory / "nltk_data/corpora/brown.zip") as archive:
        for member_name in filter(BROWN_TEXT_PATTERN.match, archive.namelist()):
            text = archive.read(member_name).decode().lower()
            for token in text.split():
                word = token.rpartition("/")[0]
                word_counts.update(re.findall("[a-z]+", word))
    credit_lines = ["Counted from the Brown corpus (W. N. Francis and H. Kučera), as lower-cased runs of a-z."]
    write_spectrum("brown", credit_lines, Counter(word_counts.values()))


def derive_bnc_spectrum(data_directory: Path) -> None:
    """Write the frequency spectrum of the British National Corpus."""
    _, *rows = (data_directory / "bnc-kilgarriff/all.num.o5").read_text("latin-1").splitlines()
    spectrum = Counter(int(row.split()[0]) for row in rows)
    spectrum.update(BNC_LOW_FREQUENCY_SPECTRUM)
    # Neither source has frequency 5, so it is interpolated between 4 and 6 on log-log axes.
    exponent = math.log(5 / 4) / math.log(6 / 4)
    spectrum[5] = round(spectrum[4] * (spectrum[6] / spectrum[4]) ** exponent)
    credit_lines = [
        "Counted from Adam Kilgarriff's British National Corpus list all.num.o5, which starts at frequency 6.",
        "Frequencies 1-4 are from Table 1 of Kilgarriff (2004); 5 is interpolated on log-log axes.",
    ]
    write_spectrum("bnc", credit_lines, spectrum)


def _read_sense_tags(file: InputFile) -> Iterator[tuple[str, str]]:
    """Yield the lemma and the first sense key of each sense-tagged token."""
    for _, sentences in read_semcor_documents(file):
        for sentence in sentences:
            for token in sentence:
                if token.sense_keys:
                    yield token.lemma, token.sense_keys[0]


def _format_sense_counts(sense_counts: Counter[str]) -> str:
    return " ".join(str(count) for _, count in sense_counts.most_common())


def derive_semcor_counts(data_directory: Path) -> None:
    """Write each lemma's sense counts in SemCor's brown1 part, and in all of SemCor."""
    brown1_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    total_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with open_input_files([data_directory / "nltk_data/corpora/semcor.zip"], "utf-8") as files:
        for file in files:
            if "/tagfiles/" not in file.name:
                continue
            is_brown1 = file.path.parts[-3] == "brown1"
            for lemma, sense_key in _read_sense_tags(file):
                total_counts[lemma][sense_key] += 1
                if is_brown1:
                    brown1_counts[lemma][sense_key] += 1
    rows = []
    for lemma in sorted(total_counts):
        if total_counts[lemma].total() >= MIN_LINE_COUNT:
            brown1_cell = _format_sense_counts(brown1_counts[lemma])
            total_cell = _format_sense_counts(total_counts[lemma])
            rows.append(f"{lemma}\t{brown1_cell}\t{total_cell}")
    comments = [
        "Counted from SemCor 3.0, tagged at Princeton University (G. A. Miller and others) on the Brown corpus.",
        "The lines of each attested sense, commonest first. A token counts for its first key; names are left out,",
        f"as are lemmas with fewer than {MIN_LINE_COUNT} lines in all.",
        "lemma\tbrown1\tall",
    ]
    write_resource("semcor/sense_counts", comments, rows)


def main() -> None:
    """Derive every resource from the directory named on the command line."""
    data_directory = Path(sys.argv[1])
    derive_brown_spectrum(data_directory)
    derive_bnc_spectrum(data_directory)
    derive_semcor_counts(data_directory)


if __name__ == "__main__":
    main()
