"""A small valid file for every parser, and the action that reads each kind."""

import io
import zipfile
from importlib.util import find_spec

from sensetag import AmbiguousSensesError, Corpus, score
from sensetag.records.export import EXPORT_FORMATS
from tests.support.pdf_builder import build_pdf, lay_out_lines

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_CONLLU = (
    "# newdoc id = d1\n# meta::genre = news\n# sent_id = 1\n1-2\tThe bank\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tThe\tthe\tDET\tDT\t_\t2\tdet\t_\t_\n2\tbank\tbank\tNOUN\tNN\t_\t3\tnsubj\t_\tSense=money\n"
    "3\tshut\tshut\tVERB\tVBD\t_\t0\troot\t_\tSpaceAfter=No\n4\t.\t.\tPUNCT\t.\t_\t3\tpunct\t_\t_\n\n"
)
_SEMCOR = (
    '<contextfile concordance="brown">\n<context filename="br-a01">\n<s snum="1">\n<wf pos="DT">The</wf>\n'
    "<wf cmd=done pos=NN lemma=bank lexsn=1:14:00::>bank</wf>\n<punc>.</punc>\n</s>\n</context>\n</contextfile>\n"
)
_HITS = [("we went to the", "bank", "to pay it in"), ("on the far", "banks", "of the old river")] * 2
SAMPLE_KEY = "bank.n a.1 money\nbank.n a.2 river money\n"
SAMPLE_LINE_TABLE = (
    "lemma,id,left,keyword,right,annotator,sense,note,genre\nbank.n,a.1,At the,bank,today.,Ann,money,sure,news\n"
    'bank.n,a.2,"Down, by the",bank,we sat,Ann,river|money,,tale\n'
)


def _format_hit_rows(row_template, header=""):
    rows = [row_template.format(row_number, *hit) + "\n" for row_number, hit in enumerate(_HITS, 1)]
    return header + "".join(rows)


SAMPLE_FILES = {
    "corpus": {
        "c.vrt": '<doc id="d" genre="news">\n<s>\nThe\tDT\tthe\nbank\tNN\tbank\n<g/>\n.\tSENT\t.\n</s>\n</doc>\n',
        "c.conllu": _CONLLU,
        "semcor.xml": _SEMCOR,
        "tagged.txt": "The/at bank/nn shut/vbd ./.\nA/at bank/nn opened/vbd ./.\n",
        "plain.txt": '<doc id="d" year="1999">\nThe bank shut. It was late.\n\nWe sat on the bank.\n',
        "texts.csv": 'id,genre,text\nd1,news,"The bank shut, at last."\nd2,tale,We sat on the bank all day.\n',
        "c.docx": f'<w:document xmlns:w="{_WORD}"><w:p><w:r><w:t>The bank shut.</w:t></w:r></w:p></w:document>',
        "tei.xml": '<TEI xml:id="d"><teiHeader><fileDesc><titleStmt><title>Tale</title></titleStmt></fileDesc>'
        '</teiHeader><text><p><s><w pos="DT" lemma="the">The</w> <w pos="NN" lemma="bank">bank</w><pc>.</pc></s></p>'
        "</text></TEI>",
        "texts.jsonl": '{"id": 1, "text": "The bank shut.", "meta": {"genre": ["news"]}}\n{"text": "We sat."}\n',
        "texts.json": '[\n{"tokens": ["The", "bank"], "pos": ["DET", "NOUN"], "lemmas": ["the", "bank"]}\n]',
        "numbered.txt": "1\tThe bank shut at last.\n2\tWe sat on the bank.\n",
        "page.html": '<html lang="en"><meta charset="utf-8"><title>Tale</title><nav>Home</nav><p>The <b>bank</b><br>'
        "shut &amp; we left.<pre>We sat.</pre>",
        "page.mht": 'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="B"\n\n--B\n'
        "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
        "<p>The bank=2E\n--B--\n",
        "c.pdf": build_pdf([lay_out_lines(["We sat on the em-", "bankment.", ".ונבשי"]), lay_out_lines(["It shut."])]),
        "all.data.xml": '<corpus>\n<text id="d0" domain="news">\n<sentence id="s">\n'
        '<wf lemma="the" pos="DET">The</wf>\n'
        '<instance id="t" lemma="bank" pos="NOUN">bank</instance>\n<wf lemma="shut" pos="VERB">shut</wf>\n'
        "</sentence>\n</text>\n</corpus>\n",
        "prose.xml": '<TEI><text><p>The bank <hi>sh</hi><lb break="no"/>ut.<note>so</note></p></text></TEI>',
        "bnc.xml": '<bncDoc xml:id="A00"><teiHeader/><wtext type="NEWS"><s n="1">'
        '<w c5="AT0" hw="the" pos="ART">The </w>'
        '<w c5="NN1" hw="bank" pos="SUBST">bank</w><c c5="PUN">.</c></s></wtext></bncDoc>',
    },
    "tags": {"tags.csv": "tag,class\nNN*,noun\nD*T,none\n"},
    "dictionary": {
        "d.csv": "lemma,class,id,gloss,examples,synonyms,parent\nbank,n,1,for money,a big bank|my bank,lender,\n"
        "bank,n,1a,its building,,,1\n",
        "senses.xml": '<dictionary><lexelt item="bank.n"><sense id="m" synset="bank lender" gloss="for money"/>'
        "</lexelt></dictionary>",
        "mnemonics.txt": "bank%1:14:00:: bank n money\nbank%1:17:01:: bank n river\n",
        "lmf.xml": '<LexicalResource>\n<Lexicon id="w" label="W" language="en" version="1">\n<LexicalEntry id="e">'
        '<Lemma writtenForm="bank" partOfSpeech="n"/><Sense id="s" synset="y" n="1"/></LexicalEntry>\n'
        '<Synset id="y" ili="i1"><Definition>for money</Definition><Example>my bank</Example></Synset>\n'
        "</Lexicon></LexicalResource>",
        "extension.xml": '<LexicalResource><Lexicon id="w" language="en" version="1"><Requires ref="r" version="1"/>'
        '<LexicalEntry id="e" index="bank"><Lemma writtenForm="bank" partOfSpeech="n"/><Sense id="s" synset="y"/>'
        '</LexicalEntry><Synset id="y" members="s t"/></Lexicon><LexiconExtension id="x" version="1">'
        '<Extends ref="w" version="1"/><ExternalLexicalEntry id="e"><ExternalSense id="s"><Example>my bank</Example>'
        '</ExternalSense></ExternalLexicalEntry><ExternalSynset id="y"><Definition sourceSense="s">for money'
        "</Definition><Definition>a firm</Definition></ExternalSynset></LexiconExtension></LexicalResource>",
        "d.tei": '<?xml version="1.0" encoding="iso-8859-1"?><TEI><text><body><entry n="1" xml:lang="en"><form>'
        '<orth>bank (1)</orth></form><gramGrp><pos>n</pos></gramGrp><sense xml:id="m" n="1"><def>for money</def>'
        '<cit><quote>my <oRef/></quote></cit><sense n="a"><cit type="trans"><quote>banque</quote></cit></sense></sense>'
        "<re><form><orth>~ on</orth></form><def>to rely on</def></re></entry></body></text></TEI>",
        "d.lift": '<lift version="0.13"><header><range id="grammatical-info"><range-element id="Nom" parent="Noun"/>'
        '</range></header><entry order="1"><lexical-unit><form lang="en"><text>bank</text></form></lexical-unit>'
        '<sense id="m"><grammatical-info value="Nom"/><gloss lang="en"><text>for money</text></gloss><subsense id="b">'
        '<example><form lang="en"><text>my bank</text></form></example></subsense></sense></entry></lift>',
        "wiktionary.jsonl": '{"word": "bank", "pos": "noun", "lang_code": "en", "senses": [{"glosses": ["for money", '
        '"its building"], "senseid": ["en:money"], "tags": ["countable"], "examples": [{"text": "my bank"}], '
        '"synonyms": [{"word": "lender"}]}]}\n',
        "omw.tab": "# W\teng\n00000001-n\tlemma\tbank\n00000001-n\teng:def\t0\tfor money\n",
        "data.noun": '  1 WordNet 3.0 in miniature\n00000001 06 n 02 bank 0 lender 0 000 | for money; "my bank"\n',
    },
    "frequencies": {
        "f.csv": 'lemma,class,frequency\nbank,n,"1,200"\nshut,v,30\n',
        "lemma.al": "1 1200 bank n\n2 30 shut v\n",
        "antconc4.tsv": "Type\tPOS\tHeadword\tRank\tFreq\nbank\t\t\t1\t1200\nshut\t\t\t2\t30\n",
        "lempos.tsv": "bank-n\t1200\nshut-v\t30\n",
    },
    "polysemy": {"p.csv": "lemma,senses\nbank.n,4\nshut.v,2\n"},
    "axis": {"axis.csv": "lemma,register\nbank.n,formal\nshut.v,plain\n"},
    "lines": {
        "lines.csv": SAMPLE_LINE_TABLE.replace("a.", "b."),
        "lines.jsonl": '{"id": "j1", "lemma": "bank.n", "text": "The bank shut.", "start": 4, "end": 8, '
        '"document": "d", "metadata": {"genre": "news"}, "labels": [{"annotator": "Bo", "senses": ["money"]}]}\n',
        "lines.conllu": _CONLLU,
        "br-a01.xml": _SEMCOR,
        "senseval.xml": '<?xml version="1.0" encoding="utf-8"?><corpus><lexelt item="bank.n">\n'
        '<instance id="bank.1" docsrc="t_1"><answer senseid="money"/>\n'
        "<context>The <head>bank</head> shut &amp; left.</context></instance></lexelt></corpus>",
        "unified.xml": '<corpus source="s"><text id="d"><sentence id="d.s"><wf lemma="the" pos="DET">The</wf>'
        '<instance id="d.s.t" lemma="bank" pos="NOUN">bank</instance></sentence></text></corpus>',
        "cas.xmi": '<xmi:XMI xmlns:xmi="x" xmlns:c="c"><c:Sofa sofaString="The bank shut."/>'
        '<c:WordSense begin="4" end="8" line="c1" lemma="bank.n" sense="money" document="d"/></xmi:XMI>',
        "gold.key": SAMPLE_KEY,
        "gold.sensemap": "money 2 place\nriver 2 place\nplace\n",
    },
    "concordance": {
        "sketch.csv": _format_hit_rows("doc#{},{},{},{}", 'query,"[lemma=""bank""]"\nReference,Left,KWIC,Right\n'),
        "sketch.txt": _format_hit_rows('doc#{} | <s n="1"> {} <coll>{}</coll> {} <g/> .', "# Query: bank 4\n"),
        "kontext.txt": _format_hit_rows("doc{} | {} < {} > {}"),
        "antconc.txt": _format_hit_rows("{}\t{:>20} {} {}\ttale.txt"),
        "columns.txt": _format_hit_rows("{}\t{}\t{}\t{}\ttale.txt"),
        "kontext.jsonl": '{"left_context": "at the", "kwic": "bank", "right_context": "now", "ref": {"doc.id": "d"}}\n',
        "sketch.xml": "<concordance><heading><query>bank</query></heading><lines><line><ref>d</ref><left>at the</left>"
        "<kwic>bank</kwic><right>now</right></line></lines></concordance>",
    },
    "answers": {
        "system.txt": "bank.n a.1 money/0.7 river/0.3\nbank.n a.2 river !! sure\n",
        "system.csv": "id,sense\na.1,money\na.2,river\n",
        "system.jsonl": '{"id": "a.1", "senses": ["money"]}\n{"id": "a.2", "senses": {"river": 0.5}}\n',
    },
    "key": {"key.txt": SAMPLE_KEY},
    "scheme": {
        "s.toml": '[draw]\nreserves = 0.1\n[[grid]]\nclass = "n"\nfrequency_by = "rank"\nfrequency = [2]\n'
        "polysemy = [1]\nquotas = [[0, 1], [1, 2]]\nlines = [[5, 5], [5, 5]]\n"
    },
    "rules": {"r.json": '{"rules": [{"lemma": "bank.n", "pattern": "\\"the\\" @[]", "sense": "money"}]}'},
    "pattern": {"q.cql": '[lemma="th[e-s]"%c & !pos="V.*"] []{0,2} (@"bank"|@[class="n"]) within s'},
}  # fmt: skip
AVAILABLE_EXPORT_FORMATS = [name for name in EXPORT_FORMATS if name != "cas" or find_spec("cassis")]
KIND_BY_FILE_NAME = {name: kind for kind, files in SAMPLE_FILES.items() for name in files}


def build_zip_archive(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_sample_file(directory, name, text):
    data = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
    if name == "data.noun":
        (directory / "index.noun").write_text("bank n 1 0 1 0 00000001\n")
    (directory / name).write_bytes(build_zip_archive({"word/document.xml": data}) if name.endswith(".docx") else data)
    return directory / name


def attach_with_default_answers(project, dictionary_path):
    try:
        project.attach(inventory=dictionary_path)
    except AmbiguousSensesError as error:
        answers = {(question.lemma, question.sense.id): question.default_answer for question in error.questions}
        project.attach(inventory=dictionary_path, sense_map=answers)


def load_sample_file(project, file, kind=None):
    """Pass `file` to the API function that reads files of its `kind`."""
    directory = file.parent
    match kind or KIND_BY_FILE_NAME[file.name]:
        case "corpus":
            return Corpus.index(file, directory / "index", tagger="none", language="da")
        case "tags":
            return Corpus.index(
                write_sample_file(directory, "c.vrt", SAMPLE_FILES["corpus"]["c.vrt"]), directory / "index", tags=file
            )
        case "dictionary":
            attach_with_default_answers(project, file)
        case "frequencies" | "polysemy" | "axis" as source:
            project.attach(**{source: file})
        case "lines":
            project.import_files(file)
        case "concordance":
            project.import_files(file, lemma="bank.n")
        case "answers":
            project.add_systems(file)
        case "key":
            score(write_sample_file(directory, "answers.txt", SAMPLE_KEY), file)
        case "scheme":
            project.revise_scheme(file)
        case "rules":
            project.import_rules(file, "Ann")
        case "pattern":
            project.sheet("bank.n", "Ann").add_rule(file.read_bytes().decode(errors="surrogateescape"), "money")
    return None
