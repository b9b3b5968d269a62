"""Move SemCor's tags from WordNet 3.0 to Open English WordNet, and check them against the Interlingual Index."""

import gzip
import re
import zipfile
from collections import Counter

import pytest
from lxml import etree

from sensetag import AmbiguousSensesError

HEADWORDS = ("ball", "bank", "break", "carry", "classic", "discover", "find", "hold", "keep", "king", "lose", "right")
PARTS_OF_SPEECH = {"adj": "35", "adv": "4", "verb": "2", "noun": "1"}
"""The digits of sense keys for each data file, in the order in which the Interlingual Index numbers the files."""


def read_princeton_ilis(wordnet_path):
    """Return the ILI of each WordNet 3.0 sense key. ILIs number the synsets in order of file and offset."""
    ili_by_synset = {}
    with zipfile.ZipFile(wordnet_path) as archive:
        for suffix, digits in PARTS_OF_SPEECH.items():
            for offset in re.findall(rb"^\d{8}", archive.read(f"wordnet/data.{suffix}"), re.MULTILINE):
                ili_by_synset[digits, offset.decode()] = f"i{len(ili_by_synset) + 1}"
        index_rows = [line.split() for line in archive.read("wordnet/index.sense").decode().splitlines()]
    digits_by_digit = {digit: digits for digits in PARTS_OF_SPEECH.values() for digit in digits}
    return {key: ili_by_synset[digits_by_digit[key.partition("%")[2][0]], offset] for key, offset, *_ in index_rows}


def extract_entries(lmf_path, output_path):
    """Write the entries of `HEADWORDS` and of their synonyms to `output_path`, with their synsets."""
    text = gzip.decompress(lmf_path.read_bytes()).decode()
    entries_start = text.index("<LexicalEntry ")
    *entries, synsets_text = text[entries_start:].split("</LexicalEntry>")
    synset_pattern = re.compile(r' synset="([^"]+)"')
    headword_pattern = re.compile(f'<Lemma writtenForm="(?i:{"|".join(HEADWORDS)})"')
    synset_ids = set()
    for entry in filter(headword_pattern.search, entries):
        synset_ids.update(synset_pattern.findall(entry))
    elements = []
    for entry in entries:
        if not synset_ids.isdisjoint(synset_pattern.findall(entry)):
            elements.append(f"{entry}</LexicalEntry>")
    for synset in synsets_text.split("</Synset>")[:-1]:
        if re.search(r'<Synset id="([^"]+)"', synset)[1] in synset_ids:
            elements.append(f"{synset}</Synset>")
    output_path.write_text(f"{text[:entries_start]}{''.join(elements)}</Lexicon></LexicalResource>", "utf-8")


def read_lmf_ilis(lmf_path):
    """Return the ILI of each sense key in Open English WordNet."""
    tree = etree.parse(lmf_path)
    ili_by_synset = {synset.get("id"): synset.get("ili") for synset in tree.iter("Synset")}
    ili_by_key = {}
    for sense in tree.iter("Sense"):
        headword = sense.getparent().find("Lemma").get("writtenForm").lower().replace(" ", "_")
        lexical_sense = sense.get("id").rpartition("__")[2].replace(".", ":")
        ili_by_key[f"{headword}%{lexical_sense}"] = ili_by_synset.get(sense.get("synset"))
    return ili_by_key


def build_semcor_table(semcor_path):
    """Return a line table with one line for each of SemCor's tags of `HEADWORDS`, without their context."""
    pattern = re.compile(rf'lemma="({"|".join(HEADWORDS)})" wnsn="\d+" lexsn="(([1-5]):[^";]+)"')
    word_classes = dict(zip("12345", "nvara", strict=True))
    rows = ["lemma,id,left,keyword,right,sense"]
    with zipfile.ZipFile(semcor_path) as archive:
        for name in sorted(archive.namelist()):
            if name.endswith(".xml"):
                for headword, lexical_sense, digit in pattern.findall(archive.read(name).decode()):
                    line_id = f"line{len(rows)}"
                    rows.append(
                        f"{headword}.{word_classes[digit]},{line_id},{line_id},{headword},,{headword}%{lexical_sense}"
                    )
    return "\n".join(rows)


def read_tags(project):
    """Return the sense id of each line, by line id."""
    return {row.line.id: row.tag.senses[0] for lemma in project.lemmas() for row in project.lines(lemma, "SemCor")}


def test_semcor_tags_keep_their_concepts_in_open_english_wordnet(data, create_project, write, tmp_path):
    lmf_path = tmp_path / "oewn.xml"
    extract_entries(data / "oewn-lmf/oewn-dev.xml.gz", lmf_path)
    old_ilis = read_princeton_ilis(data / "nltk_data/corpora/wordnet.zip")
    new_ilis = read_lmf_ilis(lmf_path)
    project = create_project("wordnet")
    project.import_files(write("semcor.csv", build_semcor_table(data / "nltk_data/corpora/semcor.zip")), "SemCor")
    old_tags = read_tags(project)

    with pytest.raises(AmbiguousSensesError) as error_info:
        project.attach(inventory=lmf_path)
    assert read_tags(project) == old_tags
    likely_ids = {question.sense.id: question.likely_id for question in error_info.value.questions}
    assert likely_ids["king%1:18:02::"] == ""  # The nearest gloss adds "male".
    assert likely_ids["discover%2:36:00::"] == "discover%2:36:00::"
    project.attach(inventory=lmf_path, sense_map=dict.fromkeys(likely_ids, "keep"))

    outcome_counts = Counter()
    for line_id, new_key in read_tags(project).items():
        old_key = old_tags[line_id]
        if new_key not in new_ilis:
            assert new_key.removesuffix("-old") == old_key
            outcome_counts["kept"] += 1
        elif old_key in old_ilis:
            assert new_ilis[new_key] == old_ilis[old_key], old_key
            outcome_counts["carried"] += 1
    assert outcome_counts["carried"] > 2 * outcome_counts["kept"] > 0
    assert project.attach(inventory=lmf_path).senses.summary == ""
