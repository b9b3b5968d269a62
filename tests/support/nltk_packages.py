"""Miniature NLTK data packages, and a loopback server that imitates NLTK's."""

import hashlib
import io
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

_SENTENCE_TEMPLATE = """<s snum="{sentence_number}">
<wf cmd="ignore" pos="DT">The</wf>
<wf cmd="done" pos="NN" lemma="quay" wnsn="1" lexsn="{sense_key}">quay</wf>
<wf cmd="tag" pos="VBD">flooded</wf>
<punc>.</punc>
</s>
"""


def _build_zip(text_by_name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in text_by_name.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def _build_wordnet_archive():
    text_by_name = {}
    for file_kind in ("index", "data"):
        for word_class in ("noun", "verb", "adj", "adv"):
            text_by_name[f"wordnet/{file_kind}.{word_class}"] = ""
    text_by_name["wordnet/data.adj"] = "  1 WordNet 3.0 in miniature\n"
    text_by_name["wordnet/index.noun"] = "quay n 2 0 2 0 00000001 00000002\n"
    text_by_name["wordnet/data.noun"] = (
        '00000001 06 n 02 quay 0 wharf 0 000 | where boats tie up; "a wet quay"\n'
        "00000002 15 n 01 quay 0 000 | the district round it\n"
    )
    return _build_zip(text_by_name)


def _build_semcor_archive():
    sentences = ""
    for sentence_number in range(12):
        sense_key = "1:15:00::" if sentence_number < 3 else "1:06:00::"
        sentences += _SENTENCE_TEMPLATE.format(sentence_number=sentence_number, sense_key=sense_key)
    xml = f'<contextfile concordance="brown">\n<context filename="br-a01">\n{sentences}</context>\n</contextfile>\n'
    return _build_zip({"semcor/brown1/tagfiles/br-a01.xml": xml})


def build_nltk_packages():
    """Return the zip archive of each miniature package, by package name."""
    return {"wordnet": _build_wordnet_archive(), "semcor": _build_semcor_archive()}


def _build_index(base_url, archive_by_package, attribute_overrides):
    entries = []
    for package, archive in archive_by_package.items():
        attributes = {
            "id": package,
            "url": f"{base_url}/{package}",
            "size": len(archive),
            "checksum": hashlib.md5(archive).hexdigest(),
            "sha256_checksum": hashlib.sha256(archive).hexdigest(),
            **attribute_overrides,
        }
        attribute_text = " ".join(f'{name}="{value}"' for name, value in attributes.items() if value is not None)
        entries.append(f"<package {attribute_text}/>")
    return f"<nltk_data><packages>{''.join(entries)}</packages></nltk_data>".encode()


@contextmanager
def serve_nltk_data(monkeypatch, truncated=False, attribute_overrides=None):
    """Serve the packages and their index on a loopback port, and yield the list of requested paths.

    `truncated` omits the end of each archive. `attribute_overrides` replaces attributes of every index entry;
    a value of None removes the attribute.
    """
    archive_by_package = build_nltk_packages()
    content_by_path = {}
    requested_paths = []

    class RequestHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested_paths.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content_by_path[self.path])

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), RequestHandler) as server:
        base_url = f"http://127.0.0.1:{server.server_port}"
        content_by_path["/index.xml"] = _build_index(base_url, archive_by_package, attribute_overrides or {})
        for package, archive in archive_by_package.items():
            content_by_path[f"/{package}"] = archive[:-9] if truncated else archive
        monkeypatch.setenv("SENSETAG_NLTK_INDEX", f"{base_url}/index.xml")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield requested_paths
        finally:
            server.shutdown()


def build_line_table(*rows, header="lemma,id,left,keyword,right,annotator,sense"):
    """Return the text of a CSV line table."""
    return "\n".join([header, *rows]) + "\n"
