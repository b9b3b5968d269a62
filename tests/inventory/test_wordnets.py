"""Tests of wordnets in WN-LMF and of their conversion cache."""

import gzip
import lzma
import os
import shutil

import pytest
import wn

from sensetag import SensetagError
from sensetag.api.dictionaries import wordnets
from sensetag.errors import Cancelled
from sensetag.records.lexicon import Sense
from tests.inventory.helpers import get_sense_ids
from tests.support.sample_wordnet import LMF

LMF_HEADER = LMF[: LMF.index("<!--")]
LMF_EXTENSION = f"""{LMF_HEADER}<LexiconExtension id="more" label="More" language="en" email="" license=""
  version="1"><Extends ref="port" version="2"/>
<ExternalLexicalEntry id="wharf"><Sense id="w2" synset="district"/></ExternalLexicalEntry>
<ExternalSynset id="district"/></LexiconExtension></LexicalResource>"""
QUAY_SENSES = [
    Sense(
        id="quay%1:06:00::", gloss="where boats tie up", examples=("its own", "a wet quay"), synonyms=("wharf", "Tide")
    ),
    Sense(id="quay-2", gloss="(a kind of: quay, wharf, Tide)", synonyms=("o'er-full", "tide")),
    Sense(id="quay%1:15:00::", gloss="the streets round it", synonyms=("tide",)),
]


@pytest.fixture
def install_with_wn(tmp_path, monkeypatch):
    """Provide a function that adds a WN-LMF file to an initially empty wn database."""
    monkeypatch.setattr(wn.config, "data_directory", tmp_path / "wn")
    return lambda path: wn.add(path, progress_handler=None)


def write_packaged_lmf(write, packaging):
    """Write `LMF` with the compression, encoding or archive format `packaging`, and return its path."""
    match packaging:
        case "gz":
            return write("port.xml.gz", gzip.compress(LMF.encode()))
        case "xz":
            return write("port.xml.xz", lzma.compress(LMF.encode()))
        case "utf-16":
            return write("port.xml", LMF.replace("\n", "\r\n"), "utf-16")
    directory = write("package/port/port.xml", LMF).parents[1]
    write("package/port/LICENSE", "Free")
    if packaging == "directory":
        return directory
    return shutil.make_archive(str(directory), packaging, directory)


@pytest.mark.parametrize("packaging", ["gz", "xz", "utf-16", "directory", "zip", "xztar"])
def test_lmf_is_read_in_every_packaging(create_project, write, packaging):
    project = create_project(write_packaged_lmf(write, packaging))
    assert project.senses("quay.n") == QUAY_SENSES
    assert get_sense_ids(project, "tide.n") == ["t3", "t1", "t2"]
    assert get_sense_ids(project, "o'er-full.a") == ["o'er-full%5:00:00:brim_full:00"]
    dictionary_info = project.info().dictionary
    assert dictionary_info.summary == "Port & Harbour 2 (en): 4 lemmas, 8 senses."
    assert "holds 2 wordnets" in dictionary_info.notes[0]


@pytest.mark.parametrize("wordnet_id", ["havn", "havn:1", "da"])
def test_lexicon_is_selected_by_id_or_language(create_project, write, wordnet_id):
    path = write("a#b.xml", LMF)
    project = create_project(f"{path}#{wordnet_id}")
    assert project.senses("kaj")[0].gloss == "hvor både lægger til"
    assert project.info().dictionary.language == "da"


def test_extension_requires_base_lexicon(create_project, write):
    extension_path = write("both/more.xml", LMF_EXTENSION)
    with pytest.raises(SensetagError, match="only extends port:2"):
        create_project(extension_path)

    write("both/port.xml", LMF)
    directory = extension_path.parent
    assert [info.id for info in wordnets(directory)] == ["port:2", "havn:1", "more:1"]
    assert get_sense_ids(create_project(f"{directory}#more"), "wharf.n") == ["w", "w2"]


def test_lexicons_installed_with_wn_are_read(create_project, write, install_with_wn):
    with pytest.raises(SensetagError, match="wn download"):
        create_project("wn:port")

    install_with_wn(write("port.xml", LMF))
    install_with_wn(write("more.xml", LMF_EXTENSION))
    assert [info.title for info in wordnets()] == ["Port & Harbour 2 (en)", "Havn 1 (da)", "More 1 (en)"]
    project = create_project("wn:port:2")
    assert project.senses("quay.n") == QUAY_SENSES
    assert get_sense_ids(project, "tide.n") == ["t3", "t1", "t2"]
    assert get_sense_ids(create_project("wn:more"), "wharf.n") == ["w", "w2"]

    with pytest.raises(SensetagError, match="Choose from port:2, havn:1"):
        create_project("wn:port:3")


def test_conversion_is_cached_per_file_state(create_project, write, no_public_data, tmp_path):
    stages = []

    def record_stage(stage, proportion):
        stages.append(stage)

    path = write("port.xml", LMF)
    original_project = create_project(path)
    create_project(path, progress=record_stage)
    assert not any("once only" in stage for stage in stages)

    write("port.xml", LMF.replace('version="2"', 'version="3"').replace("streets", "squares"))
    os.utime(path, (0, 0))
    assert "squares" in create_project(path).senses("quay.n")[2].gloss
    assert original_project.senses("quay.n") == QUAY_SENSES

    shutil.rmtree(tmp_path / "data/wordnets")
    with pytest.raises(SensetagError, match=r"uses Port & Harbour 2, but .* is now Port & Harbour 3"):
        original_project.senses("quay.n")


def test_cancelled_conversion_leaves_no_files(create_project, write, no_public_data, tmp_path):
    def cancel_when_temporary_file_exists(stage, proportion):
        if list(tmp_path.glob("data/wordnets/.*")):
            raise Cancelled

    with pytest.raises(Cancelled):
        create_project(write("port.xml", LMF), progress=cancel_when_temporary_file_exists)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["port.xml"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LMF[:900], "line .*not well-formed XML"),
        (LMF.replace(' synset="district"/></Lex', "/></Lex", 1), "line 6: this LexicalEntry .* lacks 'synset'"),
        (LMF.replace('Speech="n"', 'Speech="p"').replace('Speech="s"', 'Speech="x"'), "has no senses"),
    ],
)
def test_invalid_lmf_error_names_file_and_cause(create_project, write, text, message):
    with pytest.raises(SensetagError, match=f"port.xml.*{message}"):
        create_project(write("port.xml", text))


def test_lmf_external_entity_is_not_loaded(create_project, write):
    entity_uri = write("x.txt", "outside").as_uri()
    text = LMF.replace('.dtd">', f'.dtd" [<!ENTITY x SYSTEM "{entity_uri}">]>')
    text = text.replace("round it", "round it&x;")
    with pytest.raises(SensetagError, match="Entity 'x' not defined"):
        create_project(write("port.xml", text))


@pytest.mark.parametrize(
    ("relative_path", "lemma", "expected"),
    [
        ("wn-tests/mini-lmf-1.0.xml", "illustrate.v", ["test-en-illustrate-v-0003-01"]),
        ("wn-tests/mini-lmf-1.0.xml#es", "ejemplo.n", ["test-es-ejemplo-n-0002-01"]),
        ("wn-tests/mini-lmf-1.3.xml", "baz.n", ["test-ws-baz-3"]),
        ("wn-tests/mini-lmf-1.4.xml", "foo_bar.n", ["test-1.4-foo_bar-n-2", "test-1.4-foo_bar-n-1"]),
        ("wn-tests/sense-key-variations.xml", "'s_gravenhage.n", ["'s_gravenhage%1:15:00::"]),
        ("wn-tests/sense-key-variations.xml#oewn", "'s_gravenhage.n", ["'s_gravenhage%1:15:00::"]),
        ("wn-tests/sense-key-variations2.xml", "'s_gravenhage.n", ["'s_gravenhage%1:15:00::"]),
        ("wn-tests/sense-member-order.xml", "bar.n", ["test-02-bar-n", "test-01-bar-n"]),
        ("gwa/example.xml#sv", "farfar.n", ["example-sv-2-n-1"]),
    ],
)
def test_published_lmf_samples_are_read(data, create_project, no_public_data, relative_path, lemma, expected):
    project = create_project(f"{data}/wn-lmf-samples/{relative_path}")
    assert get_sense_ids(project, lemma) == expected


def test_english_gloss_is_found_by_interlingual_index(data, create_project):
    project = create_project(data / "wn-lmf-samples/wn-tests/mini-lmf-1.1.xml")
    [sense] = project.senses("例え.n")
    assert sense.gloss.startswith("(English: example, illustration")
    assert sense.synonyms == ("事例",)


def test_open_english_wordnet_ids_become_sense_keys(data, create_project):
    project = create_project(data / "oewn-lmf/oewn-dev.xml.gz")
    assert project.info().dictionary.title == "Open English Wordnet 2026-dev"
    assert get_sense_ids(project, "bank.n")[:2] == ["bank%1:17:01::", "bank%1:14:00::"]
    assert get_sense_ids(project, "km/h.n") == ["km/h%1:28:00::"]
    assert "first%5:00:01:opening:00" in get_sense_ids(project, "first.a")
    bass_ids = get_sense_ids(project, "bass.n")
    assert bass_ids[4].startswith("bass%1:06")
    assert bass_ids[5].startswith("bass%1:13")
