"""Write small PDFs with text at given positions. Every glyph is 0.6 em wide."""

from typing import NamedTuple

_CHARACTER_CODES = bytes(range(ord("!"), ord("~") + 1))


class TextRun(NamedTuple):
    """Characters in visual order, from the point (x, y)."""

    text: str
    x: float
    y: float
    font_size: float = 10
    actual_text: str = ""


def lay_out_lines(lines, x=50, top=700, font_size=10):
    """Return a run for each line, with single spacing. An empty line leaves a gap."""
    return [TextRun(line, x, top - 1.2 * font_size * index, font_size) for index, line in enumerate(lines) if line]


def _format_stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def _format_run(run, code_by_character):
    codes = bytes(code_by_character[character] for character in run.text).hex()
    operators = f"BT /F {run.font_size} Tf {run.x} {run.y} Td <{codes}> Tj ET"
    if run.actual_text:
        return f"/Span << /ActualText <feff{run.actual_text.encode('utf-16-be').hex()}> >> BDC {operators} EMC"
    return operators


def build_pdf(pages, trailer=""):
    """Return a PDF with a page for each list of runs, as ASCII text. `trailer` has more entries of the trailer."""
    characters = sorted({character for runs in pages for run in runs for character in run.text} - {" "})
    code_by_character = dict(zip(characters, _CHARACTER_CODES, strict=False)) | {" ": ord(" ")}
    mappings = [f"<{code:02x}> <{text.encode('utf-16-be').hex()}>" for text, code in code_by_character.items()]
    character_map = f"begincmap {len(mappings)} beginbfchar {' '.join(mappings)} endbfchar endcmap"
    page_references = " ".join(f"{6 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{page_references}] /Count {len(pages)} /MediaBox [0 0 600 800] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding /ToUnicode 4 0 R >>",
        _format_stream(character_map),
        "<< /Title (River tales) /Author (Ann) /CreationDate (D:20010203040506) >>",
    ]
    for runs in pages:
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(_format_stream("\n".join(_format_run(run, code_by_character) for run in runs)))
    content = "%PDF-1.5\n"
    references = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        references += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    entries = f"/Size {len(objects) + 1} /Root 1 0 R /Info 5 0 R {trailer}"
    return f"{content}{references}trailer\n<< {entries} >>\nstartxref\n{len(content)}\n%%EOF\n"
