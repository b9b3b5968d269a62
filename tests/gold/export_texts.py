"""Read each line's text and keyword spans from an export, with other libraries and none of sensetag's code."""

import csv
import json
import zipfile

import openpyxl
import pyarrow.parquet as pq
from lxml import etree


def parse_span_cell(cell):
    return [tuple(map(int, span.split("-"))) for span in cell.split()]


def convert_records(records):
    for record in records:
        spans = list(map(tuple, record["spans"]))
        assert (record["start"], record["end"]) == (spans[0][0], spans[-1][1])
        assert record["keyword"] == record["text"][record["start"] : record["end"]]
        yield record["text"], spans


def read_records(path):
    return [json.loads(row) for row in path.read_bytes().splitlines()]


def read_jsonl(path):
    return convert_records(read_records(path))


def read_parquet(path):
    return convert_records(pq.read_table(path).to_pylist())


def read_wic(path):
    for record in read_records(path):
        for suffix in "12":
            spans = list(map(tuple, record[f"spans{suffix}"]))
            assert (record[f"start{suffix}"], record[f"end{suffix}"]) == (spans[0][0], spans[-1][1])
            yield record[f"sentence{suffix}"], spans


def convert_rows(rows):
    header, *body = rows
    for cells in body:
        row = dict(zip(header, cells, strict=True))
        spans = parse_span_cell(row["spans"])
        assert row["keyword"] == row["text"][spans[0][0] : spans[-1][1]]
        yield row["text"], spans


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return convert_rows(list(csv.reader(file)))


def read_xlsx(path):
    return convert_rows(list(openpyxl.load_workbook(path).active.values))


def read_senseval(path):
    for context in etree.parse(path).iter("context"):
        text = context.text[1:]
        spans = []
        for element in context:
            spans.append((len(text), len(text) + len(element.text)))
            text += element.text + (element.tail or "")
        assert context[0].get("sats", "").split() == [satellite.get("id") for satellite in context[1:]]
        yield text[:-1], spans


def list_element_spans(sentence):
    if "spans" in sentence.attrib:
        return parse_span_cell(sentence.get("spans"))
    spans = []
    stop = 0
    for element in sentence:
        start = sentence.get("text").index(element.text, stop)
        stop = start + len(element.text)
        spans.append((start, stop))
    return spans


def read_unified(path):
    for instance in etree.parse(path).iter("instance"):
        sentence = instance.getparent()
        pairs = zip(sentence, list_element_spans(sentence), strict=True)
        yield (
            sentence.get("text"),
            [span for element, span in pairs if instance.get("id") in (element.get("id"), element.get("part_of"))],
        )


def read_cas(path):
    with zipfile.ZipFile(path) as archive:
        documents = [etree.fromstring(archive.read(name)) for name in archive.namelist() if name.endswith(".xmi")]
    for document in documents:
        text = document.find("{*}Sofa").get("sofaString")
        utf16_text = text.encode("utf-16-le")
        for annotation in document.iterfind("{*}WordSense"):
            start, stop = (
                len(utf16_text[: 2 * int(annotation.get(name))].decode("utf-16-le")) for name in ("begin", "end")
            )
            if annotation.get("spans"):
                spans = parse_span_cell(annotation.get("spans"))
                line_start = start - spans[0][0]
                assert stop == line_start + spans[-1][1]
                yield text[line_start:][: int(annotation.get("length"))], spans
            else:
                line_start = text.rfind("\n", 0, start) + 1
                yield text[line_start : text.index("\n", stop)], [(start - line_start, stop - line_start)]


READER_BY_FORMAT = {
    "jsonl": (".jsonl", read_jsonl),
    "parquet": (".parquet", read_parquet),
    "wic": (".jsonl", read_wic),
    "csv": (".csv", read_csv),
    "xlsx": (".xlsx", read_xlsx),
    "senseval": (".xml", read_senseval),
    "unified": (".xml", read_unified),
    "cas": (".zip", read_cas),
}


def read_export_texts(format_name, paths):
    """Return (text, keyword spans) for each line in the first of `paths` that has the format's suffix."""
    suffix, read_file = READER_BY_FORMAT[format_name]
    return list(read_file(next(path for path in paths if path.suffix == suffix)))
