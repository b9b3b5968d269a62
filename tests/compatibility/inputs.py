"""Input files and projects for the scenarios. All paths are relative to the scenario's working directory."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import sensetag

VERTICAL_SENTENCE = (
    "<s>\nThe\tDT\tthe\n{0}\tJJ\t{0}\n{1}\tNN\t{1}\ntook\tVBD\ttake\nplace\tNN\tplace\n.\tSENT\t.\n</s>\n"
)
DICTIONARY = """lemma,id,gloss,parent,examples
quay.n,wharf,where boats tie up,,a wet quay
quay.n,jetty,a small wharf,wharf,
quay.n,district,the streets by a harbour,,
mole.n,animal,a burrowing mammal,,
mole.n,spy,=an agent,,
take_place.v,happen,to happen,,
"""
WORDNET_LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">
<LexicalResource xmlns:dc="http://purl.org/dc/elements/1.1/">
<Lexicon id="tiny" label="Tiny" language="en" email="a@example.org" license="CC0" version="1">
<LexicalEntry id="tiny-quay"><Lemma writtenForm="quay" partOfSpeech="n"/><Sense id="tiny-quay-1" synset="tiny-1"/>
</LexicalEntry>
<Synset id="tiny-1" ili="" partOfSpeech="n"><Definition>where boats tie up</Definition></Synset>
</Lexicon>
</LexicalResource>
"""
SEMCOR_SENTENCE = """<s snum="{0}">
<wf cmd="ignore" pos="DT">The</wf>
<wf cmd="done" pos="NN" lemma="quay" wnsn="1" lexsn="{1}">quay</wf>
<punc>.</punc>
</s>
"""
BANK_SENSES = ("money", "river", "store")


def write_lines(path, lines):
    Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def write_source_files():
    """Write a small corpus, dictionary, wordnet, frequency list, axis table and line table."""
    documents = []
    for index in range(12):
        adjective = ("wet", "old", "busy")[index % 3]
        sentences = VERTICAL_SENTENCE.format(adjective, "quay") + VERTICAL_SENTENCE.format(adjective, "mole")
        documents.append(f'<doc id="d{index}" genre="{("news", "fiction")[index % 2]}">\n{sentences}</doc>')
    write_lines("small.vrt", documents)
    write_lines("plain.txt", ["The café on the quay is open. A mole dug under it."])
    write_lines("texts.csv", ["genre,body", "news,The quay flooded.", "fiction,The mole slept."])
    write_lines("dictionary.csv", DICTIONARY.splitlines())
    write_lines("tiny.xml", WORDNET_LMF.splitlines())
    write_lines("frequencies.csv", ["lemma,frequency", "quay.n,120", "mole.n,30"])
    write_lines("axis.csv", ["lemma,register", "quay.n,formal", "mole.n,informal"])
    rows = ["lemma,id,left,keyword,right,annotator,sense,document,genre"]
    for index in range(40):
        lemma = ("quay", "mole")[index % 2]
        senses = ("wharf", "jetty", "district", "wharf|district", "U") if lemma == "quay" else ("animal", "spy", "odd")
        for annotator, offset in (("Ann", 0), ("Bo", index % 7 == 0)):
            sense = senses[(index // 2 + offset) % len(senses)]
            context = f"=Café <{index}> & the,{lemma},was 🙂 there."
            rows.append(f"{lemma}.n,i{index},{context},{annotator},{sense},d{index // 4},g{index // 4 % 2}")
    write_lines("lines.csv", rows)


def write_scoring_files():
    """Write a key, a training key, a sense map and two systems' answers for the lemmas in `DICTIONARY`."""
    items = [("quay.n", ("wharf", "jetty", "district")), ("mole.n", ("animal", "spy"))]
    for path, prefix, step in (("test.key", "t", 2), ("train.key", "r", 5), ("a.ans", "t", 3), ("b.ans", "t", 1)):
        rows = [
            f"{lemma} {lemma}.{prefix}{index} {senses[index // step % len(senses)]}"
            for lemma, senses in items
            for index in range(12)
        ]
        write_lines(path, rows)
    write_lines("senses.map", ["wharf", "jetty 1 wharf", "district", "animal", "spy"])


def write_project_answers(project):
    """Write two systems' answers for the gold lines of `project`. `weak.ans` also has invalid rows."""
    report = project.export("jsonl", "answers-source")
    records = [json.loads(line) for line in report.files[0].read_text(encoding="utf-8").splitlines()]
    first_senses = {lemma: project.senses(lemma)[0].id for lemma in project.lemmas()}
    for path, period in (("strong.ans", 5), ("weak.ans", 2)):
        rows = []
        for index, record in enumerate(records):
            sense = record["senses"][0] if index % period else first_senses[record["lemma"]]
            rows.append(f"{record['lemma']} {record['id']} {sense}")
        if path == "weak.ans":
            rows = [*rows[3:], rows[-1], "bank.n absent money", f"{rows[0].rsplit(maxsplit=1)[0]} unlisted"]
        write_lines(path, rows)


def build_archive(text_by_name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in text_by_name.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def write_data_mirror():
    """Write a miniature WordNet and SemCor to `mirror`, with the index that `SENSETAG_NLTK_INDEX` names."""
    wordnet = {f"wordnet/{kind}.{part}": "" for kind in ("index", "data") for part in ("noun", "verb", "adj", "adv")}
    wordnet["wordnet/data.adj"] = "  1 WordNet 3.0 in miniature\n"
    wordnet["wordnet/index.noun"] = "quay n 2 0 2 0 00000001 00000002\n"
    wordnet["wordnet/data.noun"] = (
        '00000001 06 n 02 quay 0 wharf 0 000 | where boats tie up; "a wet quay"\n'
        "00000002 15 n 01 quay 0 000 | the district round it\n"
    )
    sentences = "".join(SEMCOR_SENTENCE.format(index, "1:15:00::" if index < 3 else "1:06:00::") for index in range(12))
    document = f'<contextfile concordance="brown">\n<context filename="br-a01">\n{sentences}</context>\n</contextfile>'
    archives = {
        "wordnet": build_archive(wordnet),
        "semcor": build_archive({"semcor/brown1/tagfiles/br-a01.xml": document}),
        "punkt_tab": build_archive({}),
        "averaged_perceptron_tagger_eng": build_archive({}),
    }
    directory = Path("mirror").absolute()
    directory.mkdir()
    entries = []
    for package, content in archives.items():
        path = directory / f"{package}.zip"
        path.write_bytes(content)
        checksum = hashlib.md5(content).hexdigest()
        entries.append(f'<package id="{package}" url="{path.as_uri()}" size="{len(content)}" checksum="{checksum}"/>')
    write_lines(directory / "index.xml", ["<nltk_data><packages>", *entries, "</packages></nltk_data>"])


def create_tutorial():
    """Create `t.sensetag`, and return the ids of its `bank.n` lines, which are untagged."""
    with sensetag.Project.tutorial("t.sensetag") as project:
        return [row.line.id for row in project.lines("bank.n")]


def tag_with_disagreements(project, annotators):
    """Have each annotator tag their `bank.n` lines, with a different periodic deviation from the others."""
    line_ids = sorted(row.line.id for row in project.lines("bank.n"))
    for annotator in annotators:
        period = 2 + len(annotator) + ord(annotator[0]) % 3
        sheet = project.sheet("bank.n", annotator)
        lines_by_sense = {}
        for line in sheet.lines:
            index = line_ids.index(line.id)
            sense = BANK_SENSES[index % 2 + (index % period == 0)]
            lines_by_sense.setdefault(sense, []).append(line)
        for sense, lines in lines_by_sense.items():
            sheet.tag(lines, [sense])


def tag_lines_by_context():
    """In `t.sensetag`, have Ann tag two thirds of the `bank.n` lines by the preceding word, so rules can be mined."""
    with sensetag.Project("t.sensetag") as project:
        sheet = project.sheet("bank.n", "Ann")
        lines = [line for index, line in enumerate(sheet.lines) if index % 3]
        sheet.tag(lines, ["river"])
        sheet.tag([line for line in lines if line.left.lower().strip().endswith("the")], ["money"])


def create_partial_sample():
    """Create `p.sensetag`, whose sample leaves corpus lines over for a silver export."""
    write_source_files()
    sensetag.Corpus.index("small.vrt", "small.index")
    with sensetag.Project.new("p.sensetag", "small.index", "dictionary.csv") as project:
        project.sample(1, sensetag.Scheme((sensetag.Grid("n", (), (), ((3,),), ((4,),)),)))


def truncate_file(path):
    content = Path(path).read_bytes()
    Path(path).write_bytes(content[: len(content) // 2])
