"""The tables of Kilgarriff (2004), "How Dominant is the Commonest Sense of a Word?", printed and recomputed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import NamedTuple

from sensetag.dominance.methods.dominance_model import predict_dominance_for_sizes
from sensetag.dominance.methods.model_fit import format_range
from sensetag.dominance.methods.spectra import FrequencySpectrum
from sensetag.dominance.records.paper_tables import PaperTable, PaperTableRow

# (raw count, smoothed count), by frequency.
_PRINTED_TABLE_1 = {
    "Brown": {
        1: (16278, 16278), 2: (6097, 6097), 3: (3543, 3543), 4: (2249, 2249),
        50: (43, 43.13), 51: (47, 41.86), 100: (10, 11.03),
    },
    "BNC": {
        1: (486507, 486507), 2: (123633, 123633), 3: (58821, 58821), 4: (36289, 36289),
        50: (742, 700.75), 51: (688, 679.45), 100: (262, 244.37),
    },
}  # fmt: skip
_SENSE_COUNTS = (2, 3, 4)
# Percentages for 2, 3 and 4 senses, by line count.
_PRINTED_TABLE_2 = {
    "Brown": {
        10: (80.58, 57.34, 40.00), 25: (85.64, 70.96, 56.70), 50: (89.99, 79.16, 67.15),
        100: (92.09, 83.45, 73.62), 200: (94.40, 88.06, 80.25), 500: (97.98, 95.51, 91.93),
    },
    "BNC": {
        10: (83.21, 58.90, 40.00), 25: (88.94, 74.21, 58.16), 50: (92.33, 81.82, 69.05),
        100: (94.62, 87.03, 77.06), 200: (96.17, 90.71, 83.08), 500: (97.63, 94.19, 89.10),
    },
}  # fmt: skip
# Inclusive ranges of sense counts.
_SENSE_CLASSES = ((2, 2), (3, 3), (4, 6))
# (word count, percentage) for each of the sense classes, by line count.
_PRINTED_TABLE_3 = {
    10: ((55, 73.64), (41, 64.63), (23, 44.35)),
    25: ((96, 79.79), (70, 68.10), (103, 53.41)),
    50: ((45, 83.08), (59, 72.35), (88, 54.93)),
    100: ((16, 79.41), (24, 77.76), (20, 73.04)),
}
_EXACT_CLASS_SIZE = 10
"""This class of Table 3 contains only words with exactly this line count."""

_TABLE_1_NOTE = (
    "The BNC's raw counts match the print, though those for frequencies 1–4 are copied from it, as the public "
    "list starts at 6; Brown's differ because the paper does not say how it split words. Smoothing follows the "
    "paper's footnote 2, a mean over the ⌊m/14⌋ frequencies either side of m. The printed smoothed BNC counts are "
    "up to 1.4% higher than that rule gives from the same raw counts, for a reason that the paper does not give."
)
_TABLE_2_NOTE = (
    "The printed figures leave out splits in which two senses are equally frequent, which is why four senses in "
    "10 lines give exactly 40%; real words have such ties, and counting them raises the share for three and four "
    "senses. Without ties, the BNC figures for two senses are within 0.1 points of the print. The paper does not "
    "say how it extended its sum to more senses, or how it split Brown into words, and the remaining differences "
    "are unexplained."
)
_TABLE_3_NOTE = (
    "The paper names no release of SemCor; the brown1 part of SemCor 3.0 comes closest, counting a token's first "
    "key and no names. It gives only two classes' ranges, both from 20, so here each class starts at four fifths "
    "of its size and ends where its mean frequency is nearest that size. The BNC figures leave out ties, and "
    "those beside 4–6 senses are for four, as in the paper."
)


class _WordCounts(NamedTuple):
    """The size of one SemCor lemma."""

    line_count: int
    sense_count: int
    commonest_count: int


def _convert_to_proportion(percentage: float) -> float:
    return round(percentage / 100, 4)


def _get_printed_proportion(spectrum_name: str, line_count: int, sense_count: int) -> float:
    """Return a cell of the printed Table 2."""
    percentages = _PRINTED_TABLE_2[spectrum_name][line_count]
    return _convert_to_proportion(percentages[_SENSE_COUNTS.index(sense_count)])


def build_paper_table_1(brown: FrequencySpectrum, bnc: FrequencySpectrum) -> PaperTable:
    """Recompute the number of words at each frequency, raw and smoothed."""
    rows = []
    for spectrum_name, spectrum in (("Brown", brown), ("BNC", bnc)):
        printed_counts = _PRINTED_TABLE_1[spectrum_name]
        max_frequency = max(printed_counts)
        raw_counts = replace(spectrum, is_smoothed=False).compute_item_counts(max_frequency)
        smoothed_counts = replace(spectrum, is_smoothed=True).compute_item_counts(max_frequency)
        for frequency, (printed_raw, printed_smoothed) in printed_counts.items():
            row: PaperTableRow = {
                "spectrum": spectrum_name,
                "frequency": frequency,
                "printed_raw": printed_raw,
                "computed_raw": int(raw_counts[frequency]),
                "printed_smoothed": f"{printed_smoothed:.2f}",
                "computed_smoothed": f"{smoothed_counts[frequency]:.2f}",
            }
            rows.append(row)
    return PaperTable(title="Table 1. Words at each frequency, raw and smoothed", note=_TABLE_1_NOTE, rows=rows)


def build_paper_table_2(brown: FrequencySpectrum, bnc: FrequencySpectrum) -> PaperTable:
    """Recompute the commonest sense's expected proportion, without and with ties."""
    rows = []
    for spectrum_name, spectrum in (("Brown", brown), ("BNC", bnc)):
        sizes = list(product(_PRINTED_TABLE_2[spectrum_name], _SENSE_COUNTS))
        without_ties = predict_dominance_for_sizes(spectrum, sizes, ties=False)
        with_ties = predict_dominance_for_sizes(spectrum, sizes, ties=True)
        for line_count, sense_count in sizes:
            row: PaperTableRow = {
                "spectrum": spectrum_name,
                "lines": line_count,
                "senses": sense_count,
                "printed": _get_printed_proportion(spectrum_name, line_count, sense_count),
                "without_ties": without_ties[line_count, sense_count].expected,
                "with_ties": with_ties[line_count, sense_count].expected,
            }
            rows.append(row)
    return PaperTable(title="Table 2. The commonest sense's expected share", note=_TABLE_2_NOTE, rows=rows)


def find_size_class_bounds(line_counts: Sequence[int], class_size: int) -> tuple[int, int]:
    """Return the inclusive bounds of the class of `line_counts` around `class_size`.

    The lower bound is four fifths of `class_size`. The upper bound is the value below twice `class_size` that
    brings the class's mean nearest to `class_size`.
    """
    lower_bound = class_size * 4 // 5

    def compute_mean_deviation(upper_bound: int) -> float:
        class_counts = [count for count in line_counts if lower_bound <= count <= upper_bound]
        if not class_counts:
            return class_size
        return abs(fmean(class_counts) - class_size)

    return lower_bound, min(range(class_size, 2 * class_size), key=compute_mean_deviation)


def build_paper_table_3(sense_counts: Iterable[Sequence[int]], bnc: FrequencySpectrum) -> PaperTable:
    """Recompute the commonest sense's proportion in SemCor.

    `sense_counts` contains, for each lemma, the line count of each attested sense.
    """
    words = [
        _WordCounts(line_count=sum(counts), sense_count=len(counts), commonest_count=max(counts))
        for counts in sense_counts
        if counts
    ]
    predictions = predict_dominance_for_sizes(bnc, product(_PRINTED_TABLE_3, _SENSE_COUNTS), ties=False)
    rows = []
    for class_size, printed_cells in _PRINTED_TABLE_3.items():
        for sense_class, printed_cell in zip(_SENSE_CLASSES, printed_cells, strict=True):
            min_senses, max_senses = sense_class
            printed_word_count, printed_percentage = printed_cell
            candidate_words = [word for word in words if min_senses <= word.sense_count <= max_senses]
            if class_size == _EXACT_CLASS_SIZE:
                min_lines = max_lines = class_size
            else:
                line_counts = [word.line_count for word in candidate_words]
                min_lines, max_lines = find_size_class_bounds(line_counts, class_size)
            class_words = [word for word in candidate_words if min_lines <= word.line_count <= max_lines]
            proportions = [word.commonest_count / word.line_count for word in class_words]
            row: PaperTableRow = {
                "lines": class_size,
                "senses": format_range(min_senses, max_senses),
                "range": format_range(min_lines, max_lines),
                "printed_words": printed_word_count,
                "computed_words": len(class_words),
                "printed_share": _convert_to_proportion(printed_percentage),
                "computed_share": fmean(proportions) if proportions else None,
                "printed_bnc": _get_printed_proportion("BNC", class_size, min_senses),
                "computed_bnc": predictions[class_size, min_senses].expected,
            }
            rows.append(row)
    return PaperTable(title="Table 3. The commonest sense's share in SemCor", note=_TABLE_3_NOTE, rows=rows)
