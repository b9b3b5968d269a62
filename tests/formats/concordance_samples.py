"""The same three hits in every supported concordance layout."""

import csv
import io
import json
from typing import NamedTuple


class Hit(NamedTuple):
    """A concordance line and the id of its document."""

    document: str
    left: str
    keyword: str
    right: str


HITS = [
    Hit(document="A1", left="They did n't trust the", keyword="bank", right=", or its staff . Nobody did"),
    Hit(document="A1", left='He said " fine " and both', keyword="banks", right="of the river and/or lake flooded"),
    Hit(document="B2", left="A loan ; she asked her", keyword="bank", right="for one in the spring"),
]
QUERY = '[lemma="bank" & tag="N.*"]'
XML_QUERY = QUERY.replace("&", "&amp;")
NUMBERED_COLUMNS = "{number}\t{document}\t{left}\t{keyword}\t{right}"
UNNUMBERED_COLUMNS = "{document}\t{left}\t{keyword}\t{right}"


def format_hits(template, hits=HITS):
    """Return one line per hit. `template` may use `{number}` and the fields of `Hit`."""
    lines = [template.format(number=number, **hit._asdict()) for number, hit in enumerate(hits, 1)]
    return "\n".join(lines) + "\n"


def format_csv(rows, separator):
    """Return `rows` as CSV with every cell quoted."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    return buffer.getvalue()


def append_to_tokens(text, suffix):
    """Return `text` with `suffix` after every token."""
    return " ".join(token + suffix for token in text.split())


def build_hits_with_attributes(suffix):
    """Return `HITS` with `suffix` after every token."""
    return [
        hit._replace(
            left=append_to_tokens(hit.left, suffix),
            keyword=append_to_tokens(hit.keyword, suffix),
            right=append_to_tokens(hit.right, suffix),
        )
        for hit in HITS
    ]


def add_structure_tags(hit):
    """Return `hit` with Sketch Engine's sentence and glue tags."""
    return hit._replace(left=f"<s> {hit.left}", right=hit.right.replace(" . ", " <g/> . </s><s> "))


def format_kontext_json(hit):
    """Return `hit` as a line of KonText's JSON Lines export."""
    record = {
        "ref": {"doc.id": hit.document},
        "left_context": hit.left,
        "kwic": hit.keyword,
        "right_context": hit.right,
    }
    return json.dumps(record)


def build_numbered_rows(hits, *extra_cells):
    """Return one row per hit: its number, `extra_cells`, and its fields."""
    return [[str(number), *extra_cells, *hit] for number, hit in enumerate(hits, 1)]


SKETCH_PREAMBLE = [
    ["corpus", "preloaded/x"],
    ["subcorpus", "-"],
    ["concordance size", "3"],
    ["query", f"Query:{QUERY}"],
]
SKETCH_ROWS = [*SKETCH_PREAMBLE, ["Reference", "Left", "KWIC", "Right"], *map(add_structure_tags, HITS)]
SKETCH_SENTENCE_ROWS = [[hit.document, f"<s> {hit.left} <coll>{hit.keyword}</coll> {hit.right}"] for hit in HITS]
KONTEXT_PREAMBLE_ROW = [f"corpus: x\nsubcorpus: \nARF: 1\nquery: Query: {QUERY} (3)", "", "", ""]
KONTEXT_ROWS = [["", "doc.title", "doc.id"], *build_numbered_rows(HITS, "A Long Enough Title")]
KONTEXT_ALIGNED_ROWS = [[*hit, "X", "de stolede ikke på den", "", "eller dens folk"] for hit in HITS]
HITS_WITH_KEYWORD_TAG = [hit._replace(keyword=f"{hit.keyword} /NN") for hit in HITS]
CQPWEB_HEADER = ["Number of hit", "Text ID", "Context before", "Query item", "Context after"]
CQPWEB_COLUMN_LIST = "".join(f"{number}. {heading}\n" for number, heading in enumerate(CQPWEB_HEADER, 1))
ANTCONC_4_HEADER = "File\tLeft Context\tHit\tRight Context\n"
XML_CONTEXT = "<left_context>{left}</left_context><kwic>{keyword}</kwic><right_context>{right}</right_context>"

# Each value is the text of a file, or the rows of a workbook.
EXPORTS_WITH_QUERY = {
    "sketch.csv": format_csv(SKETCH_ROWS, ","),
    "sketch.xlsx": SKETCH_ROWS,
    "sketch-sentences.csv": format_csv([*SKETCH_PREAMBLE, ["Reference", "Sentence"], *SKETCH_SENTENCE_ROWS], ","),
    "sketch.txt": f"corpus: x\nquery: Query:{QUERY}\n\n"
    + format_hits("#9{number},{document} | {left} <coll>{keyword}</coll> {right} </s>"),
    "sketch-old.txt": f"# Corpus: x\n# Hits: 3\n# Query: {QUERY} 3\n"
    + format_hits("{document}\t<s> {left} < {keyword} > {right}"),
    "sketch.xml": f'<export><header><query><subquery operation="Query">{XML_QUERY}</subquery></query></header>'
    + "<concordance>\n"
    + format_hits(
        '<line refs="{document}"><left>&lt;p&gt; {left}</left><kwic> {keyword}</kwic><right> {right}</right></line>'
    )
    + "</concordance></export>",
    "sketch-old.xml": f"<concordance><heading><query>{XML_QUERY} 3 </query></heading><lines>\n"
    + format_hits("<line><ref>{document}</ref>" + XML_CONTEXT + "</line>")
    + "</lines></concordance>",
    "kontext.csv": format_csv([KONTEXT_PREAMBLE_ROW, *KONTEXT_ROWS], ";"),
    "kontext.txt": f"## KWIC lines:\n\n# Corpus: x\n# Query: {QUERY} 3\n\n"
    + format_hits("{number}) {document} | {left} <{keyword}> {right}\n['x'] | en <bred> flod"),
    "cqpweb-list.txt": 'Your query "{bank/N}" returned 3 matches\n\nOrder of tab-delimited text:\n'
    + CQPWEB_COLUMN_LIST
    + "\n"
    + format_hits("{number}\t{document}\t{left}\t<<<{keyword}>>>\t{right}"),
}
EXPORTS_WITHOUT_QUERY = {
    "antconc3-split.txt": format_hits("{number}\t  {left} \t{keyword} {right} \t{document}.txt"),
    "antconc3.txt": format_hits("{number}\t{left:>40} {keyword} {right}\t{document}.txt\t0\t{number}"),
    "antconc3-delimited.txt": format_hits("{number}\t{left}\t{keyword}\t{right}\t{document}.txt"),
    "antconc4.txt": ANTCONC_4_HEADER + format_hits(UNNUMBERED_COLUMNS),
    "antconc4-tags.txt": ANTCONC_4_HEADER + format_hits(UNNUMBERED_COLUMNS, build_hits_with_attributes("_XX")),
    "kontext-bare.csv": format_csv(HITS, ";"),
    "own-headings.csv": format_csv([["Tekst", "Før", "Ord", "Efter"], *HITS], ";"),
    "kontext-aligned.csv": format_csv(KONTEXT_ALIGNED_ROWS, ";"),
    "kontext-attributes.csv": format_csv(build_numbered_rows(build_hits_with_attributes("/lemma/TAG")), ";"),
    "kontext-keyword-attributes.csv": format_csv(HITS_WITH_KEYWORD_TAG, ";"),
    "kontext.xlsx": KONTEXT_ROWS,
    "kontext.xml": "<concordance><heading><refs><item/><item>doc.id</item></refs></heading><lines>\n"
    + format_hits("<line><num>{number}</num><ref><item>{document}</item></ref>" + XML_CONTEXT + "</line>")
    + "</lines></concordance>",
    "kontext.jsonl": "\n".join(map(format_kontext_json, HITS)),
    "cqpweb.txt": "\t".join([*CQPWEB_HEADER, "Tagged context before", "Genre"])
    + "\n"
    + format_hits(NUMBERED_COLUMNS + "\tx_X\tnews"),
    "cqpweb-bare.txt": format_hits(NUMBERED_COLUMNS + "\tnews"),
    "cqpweb-lines.txt": "Number of hit\tText ID\tConcordance line\n"
    + format_hits("{number}\t{document}\t{left} <<<{keyword}>>> {right}"),
    "cqpweb-bare-lines.txt": format_hits("{number}\t{document}\t{left} <<< {keyword} >>> {right}"),
}
EXPORTS = EXPORTS_WITH_QUERY | EXPORTS_WITHOUT_QUERY
