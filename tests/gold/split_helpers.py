"""Build projects of distinct sentences, and read the partitions of their exports."""

import json

from tests.gold.export_contents import read_json_lines
from tests.support.nltk_packages import build_line_table

HEADER = "lemma,id,left,keyword,right,annotator,sense,document"


def build_row(line_id, document, left=None, right="today.", lemma="w.n"):
    return f"{lemma},{line_id},{left or f'Sentence {line_id} has'},w,{right},Ann,1,{document}"


def build_rows(document_indexes, lines_per_document=3):
    rows = []
    for document_index in document_indexes:
        for line_index in range(lines_per_document):
            rows.append(build_row(f"d{document_index}-{line_index}", f"d{document_index}"))
    return rows


def import_rows(project, rows, directory):
    path = directory / "lines.csv"
    path.write_text(build_line_table(*rows, header=HEADER), "utf-8")
    project.import_files(path)


def export_partitions(project, directory, split=True, **options):
    """Return the partition of each exported line by id, and the manifest."""
    report = project.export("jsonl", directory / "out", split=split, overwrite=True, **options)
    manifest = json.loads(report.files[-2].read_text("utf-8"))
    partition_by_line_id = {}
    for file in manifest["files"]:
        if "part" in file:
            records = read_json_lines(directory / "out" / file["name"])
            partition_by_line_id |= {record["id"]: file["part"] for record in records}
    assert report.lines == len(partition_by_line_id)
    return partition_by_line_id, manifest


def list_partition_ids(partition_by_line_id, name):
    return [line_id for line_id, partition in partition_by_line_id.items() if partition == name]


def get_document(line_id):
    return line_id.partition("-")[0]
