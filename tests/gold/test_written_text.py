"""Text and keyword offsets survive indexing, drawing, a pack, a merge, a release, every export and its import.

Each source is generated from a seed, together with the offsets of its keywords. `SENSETAG_FUZZ` adds seeds.
"""

import json
import os
import random
from contextlib import ExitStack
from typing import NamedTuple

import pytest

from sensetag import Corpus, Project
from tests.gold.export_texts import READER_BY_FORMAT, read_export_texts

SEEDS = range(1 + int(os.environ.get("SENSETAG_FUZZ", "0")) // 1000)
SENTENCE_COUNT = 16
WORDS = [
    *["river", "naïve", "café", "ﬁne", "co\xadoperate", "_very_", "<b>&amp;", "“quoted”", "𝒳𝒴", "😀", "👩\u200d🔬"],
    *["שָׁלוֹם", "\u200fספר\u200f", "می\u200cخواهم", "किताब", "我们去银行", "銀行へ行く", "ภาษาไทย", "한", "İş"],
]
GAPS = [" ", " ", " ", "  ", "\xa0", "\u3000", "\t", "\u2009", " \u200b", "\u2060 ", ", ", "\u2028"]
FIELD_SPELLINGS = ["field", "Field", "\ufb01eld", "fi\xadeld", "fi\u2060eld", "fi-\neld"]


class Source(NamedTuple):
    """The text of each passage or document, and the spans in it of each keyword."""

    keywords: list[tuple[str, list[tuple[int, int]]]]
    corpus: Corpus | None
    dictionary: str | None
    lemmas: list[str]
    import_path: str | None = None


def generate_words(generator, gaps=GAPS):
    return "".join(generator.choice(WORDS) + generator.choice(gaps) for _ in range(generator.randint(1, 4)))


def write_dictionary(directory, lemmas):
    rows = [f"{lemma},{number},gloss {number}\n" for lemma in lemmas for number in (1, 2)]
    path = directory / "dictionary.csv"
    path.write_text("lemma,id,gloss\n" + "".join(rows), "utf-8")
    return path


def build_plain_text_source(generator, directory):
    text = ""
    spans = []
    for number in range(SENTENCE_COUNT):
        text += f"Case{number} {generate_words(generator)}"
        spelling = generator.choice(FIELD_SPELLINGS)
        spans.append((len(text), len(text) + len(spelling)))
        text += f"{spelling}{generator.choice(GAPS)}{generate_words(generator)}end{number}"
        text += generator.choice([". ", ".  ", "。", ".\n", ".\n\n", "!\n\n  "])
    (directory / "a.txt").write_text(text, "utf-8", newline="")
    corpus = Corpus.index(directory / "a.txt", directory / "index", tagger="none", format="text")
    return Source([(text, [span]) for span in spans], corpus, write_dictionary(directory, ["field"]), ["field"])


def build_treebank_source(generator, directory):
    """Each sentence has the contraction *im* (in + dem), and a verb whose particle is at its end."""
    text = ""
    keyword_spans = []
    blocks = []
    for number in range(SENTENCE_COUNT):
        noun = generator.choice(["Garten", "𝒳𝒴", "שָׁלוֹם", "银行", "😀"])
        gap = generator.choice([" ", "\xa0", "  "])
        misc = {" ": "_", "\xa0": "SpacesAfter=\\u00A0", "  ": "SpacesAfter=\\s\\s"}[gap]
        sentence = f"Kind{number} hört im {noun}{gap}auf."
        verb_start = len(text) + sentence.index("hört")
        particle_start = len(text) + sentence.rindex("auf")
        keyword_spans.append([(verb_start, verb_start + 4), (particle_start, particle_start + 3)])
        keyword_spans.append([(verb_start + 5, verb_start + 7)])
        text += f"{sentence} "
        blocks.append(
            f"# sent_id = s{number}\n# text = {sentence}\n"
            f"1\tKind{number}\tKind\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\thört\thören\tVERB\t_\t_\t0\troot\t_\t_\n"
            "3-4\tim\t_\t_\t_\t_\t_\t_\t_\t_\n3\tin\tin\tADV\t_\t_\t5\tcase\t_\t_\n4\tdem\tder\tDET\t_\t_\t5\tdet\t_\t_\n"
            f"5\t{noun}\t{noun}\tNOUN\t_\t_\t2\tobl\t_\t{misc}\n"
            "6\tauf\tauf\tADP\t_\t_\t2\tcompound:prt\t_\tSpaceAfter=No\n7\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\t_\n\n"
        )
    (directory / "a.conllu").write_text("".join(blocks), "utf-8")
    corpus = Corpus.index(directory / "a.conllu", directory / "index", language="de")
    lemmas = ["aufhören.v", "in.r"]
    return Source([(text, spans) for spans in keyword_spans], corpus, write_dictionary(directory, lemmas), lemmas)


def build_imported_source(generator, directory):
    keywords = []
    records = []
    gaps = [*GAPS, "", "\n"]
    for number in range(SENTENCE_COUNT):
        text = f"Case{number} {generate_words(generator, gaps)}"
        spans = []
        for part in ["pick", "up", "打"][: generator.randint(1, 3)]:
            spans.append((len(text), len(text) + len(part)))
            text += part + generator.choice(gaps) + generate_words(generator, gaps)
        text += "end"
        keywords.append((text, spans))
        offsets = {"start": spans[0][0], "end": spans[-1][1], "spans": spans}
        records.append(json.dumps({"id": f"n{number}", "lemma": "pick_up.v", "text": text, "annotators": 0, **offsets}))
    (directory / "lines.jsonl").write_text("\n".join(records))
    dictionary_path = write_dictionary(directory, ["pick_up.v"])
    return Source(keywords, None, dictionary_path, ["pick_up.v"], directory / "lines.jsonl")


SOURCE_BUILDERS = [build_plain_text_source, build_treebank_source, build_imported_source]


@pytest.fixture(
    scope="module",
    params=[(builder, seed) for builder in SOURCE_BUILDERS for seed in SEEDS],
    ids=lambda param: f"{param[0].__name__}-{param[1]}",
)
def released(request, tmp_path_factory):
    """A source, and a project whose lines were tagged in a pack, merged and frozen as the release `1`."""
    build_source, seed = request.param
    directory = tmp_path_factory.mktemp("written")
    source = build_source(random.Random(seed), directory)
    with ExitStack() as stack:
        project = stack.enter_context(Project.new(directory / "p.sensetag", source.corpus, source.dictionary))
        if source.import_path:
            project.import_files(source.import_path)
        else:
            for lemma in source.lemmas:
                project.pin(lemma, "required")
            project.sample()
        project.assign(["Ann"], "once")
        project.pack("Ann", directory / "pack.sensetag")
        with Project(directory / "pack.sensetag") as pack:
            for lemma in source.lemmas:
                sheet = pack.sheet(lemma, "Ann")
                sheet.tag(sheet.lines[::2], ["1"])
                sheet.tag(sheet.lines[1::2], ["2"])
            assert locate_keywords(source, list_project_texts(pack, source)) == list_keyword_indices(source)
        project.merge(directory / "pack.sensetag")
        project.freeze("1")
        yield source, project


def list_project_texts(project, source):
    lines = [row.line for lemma in source.lemmas for row in project.lines(lemma)]
    return [(line.text, line.compute_keyword_spans()) for line in lines]


def list_keyword_indices(source):
    return list(range(len(source.keywords)))


def locate_keyword(source, text, spans):
    """Return the index of the source's keyword that has `spans` in `text`, which must be an exact excerpt."""
    for index, (source_text, source_spans) in enumerate(source.keywords):
        offset = source_spans[0][0] - spans[0][0]
        shifted_spans = [(start + offset, stop + offset) for start, stop in spans]
        if offset >= 0 and source_text.startswith(text, offset) and shifted_spans == source_spans:
            return index
    pytest.fail(f"The source has no keyword with the spans {spans} in {text!a}.")


def locate_keywords(source, texts):
    return sorted(locate_keyword(source, text, spans) for text, spans in texts)


@pytest.mark.parametrize("format_name", READER_BY_FORMAT)
def test_export_has_source_text_and_offsets(released, format_name, tmp_path):
    source, project = released
    report = project.export(format_name, tmp_path, release="1")
    indices = locate_keywords(source, read_export_texts(format_name, report.files))
    if format_name == "wic":
        assert indices
    else:
        assert indices == list_keyword_indices(source)


@pytest.mark.parametrize("format_name", ["jsonl", "parquet", "csv", "xlsx", "senseval", "unified", "cas"])
def test_imported_export_has_source_text_and_offsets(released, format_name, tmp_path):
    source, project = released
    project.export(format_name, tmp_path / "out", release="1")
    with Project.new(tmp_path / "target.sensetag") as target:
        target.import_files(tmp_path / "out", "Bo")
        texts = list_project_texts(target, source)
    assert locate_keywords(source, texts) == list_keyword_indices(source)
    if format_name != "unified":
        # That format marks no passages, so its import selects the context again.
        assert sorted(texts) == sorted(list_project_texts(project, source))


@pytest.mark.parametrize("format_name", ["jsonl", "csv"])
def test_standoff_import_restores_text_and_spans(released, format_name, tmp_path):
    source, project = released
    project.export(format_name, tmp_path / "out", release="1", standoff=True)
    with Project.new(tmp_path / "target.sensetag", source.corpus, source.dictionary) as target:
        if source.import_path:
            target.import_files(source.import_path)
        target.import_files(tmp_path / "out", "Bo")
        assert sorted(list_project_texts(target, source)) == sorted(list_project_texts(project, source))


@pytest.mark.parametrize("build_source", [build_plain_text_source, build_treebank_source])
def test_silver_export_has_source_text_and_offsets(build_source, tmp_path):
    source = build_source(random.Random(0), tmp_path)
    lemma = source.lemmas[0]
    record = {"id": "a", "lemma": lemma, "text": "other text", "start": 0, "end": 5, "annotators": 0}
    (tmp_path / "lines.jsonl").write_text(json.dumps(record))
    with Project.new(tmp_path / "p.sensetag", source.corpus, source.dictionary) as project:
        project.import_files(tmp_path / "lines.jsonl")
        project.sheet(lemma, "Ann").add_rule("@[]", "1")
        report = project.export_silver(tmp_path / "out", "Ann")
    indices = locate_keywords(source, read_export_texts("jsonl", report.files))
    assert indices == list_keyword_indices(source)[:: len(source.lemmas)]
