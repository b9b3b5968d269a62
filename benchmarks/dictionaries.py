"""Reading dictionaries and looking up senses, compared with wn and NLTK."""

import gzip
import json
import os
import random
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest import mock

from benchmarks.support.data_files import DATA_DIRECTORY
from benchmarks.timing import ResultTable, create_argument_parser, measure_best_time, measure_cli, measure_script
from sensetag import Project

LOOKUP_COUNT = 500
ENTRY_COUNT = 50_000
_OTHER_LANGUAGES = ("de", "fr", "it")
_GLOSS = "meaning {sense} of the made-up word with the number {entry}"
_TEI_ENTRY = (
    '<entry xml:id="e{entry}" xml:lang="en"><form type="lemma"><orth>{word}</orth></form>'
    '<gramGrp><gram type="pos">noun</gram></gramGrp>{senses}</entry>\n'
)
_TEI_SENSE = f'<sense xml:id="e{{entry}}.{{sense}}"><def>{_GLOSS}</def><cit><quote>A {{word}}.</quote></cit></sense>'
_LIFT_ENTRY = '<entry><lexical-unit><form lang="en"><text>{word}</text></form></lexical-unit>{senses}</entry>\n'
_LIFT_SENSE = (
    f'<sense id="e{{entry}}.{{sense}}"><grammatical-info value="Noun"/><gloss lang="en"><text>{_GLOSS}</text></gloss>'
    '<example><form lang="en"><text>A {word}.</text></form></example></sense>'
)
_SENSE_NUMBERS = (1, 2, 3)

# The first argument of each wn script is wn's data directory.
_WN_SETUP_SCRIPT = "import sys, wn; wn.config.data_directory = sys.argv[1]; "
_WN_ADD_SCRIPT = _WN_SETUP_SCRIPT + "wn.add(sys.argv[2], progress_handler=None)"
_WN_LOOKUP_SCRIPT = _WN_SETUP_SCRIPT + "[sense.synset().definition() for sense in wn.senses('bank', pos='n')]"
_CONVERT_FROM_WN_SCRIPT = _WN_SETUP_SCRIPT + "import sensetag; sensetag.Project.new(sys.argv[2], inventory='wn:oewn')"
_NLTK_LOOKUP_SCRIPT = (
    "from nltk.corpus import wordnet; [lemma.synset().definition() for lemma in wordnet.lemmas('bank', 'n')]"
)


def measure_conversion(table: ResultTable, oewn_path: Path, directory: Path) -> None:
    """Measure converting each wordnet. The projects and wn's database stay in `directory` for the lookups."""
    wn_directory = directory / "wn"
    usage = measure_cli("new", directory / "oewn.sensetag", "--inventory", oewn_path)
    wn_usage = measure_script(_WN_ADD_SCRIPT, wn_directory, oewn_path)
    table.add_comparison("oewn: convert, beside wn.add (which also stores relations)", usage.seconds, wn_usage.seconds)
    table.add_row("oewn: peak memory", f"{usage.megabytes:.0f} MB", f"{wn_usage.megabytes:.0f} MB")

    usage = measure_cli("new", directory / "second.sensetag", "--inventory", oewn_path)
    table.add_duration("oewn: a second project", usage.seconds)
    usage = measure_script(_CONVERT_FROM_WN_SCRIPT, wn_directory, directory / "wn.sensetag")
    table.add_duration("oewn: convert from wn's database", usage.seconds)
    usage = measure_cli("new", directory / "princeton.sensetag", "--inventory", "wordnet")
    table.add_duration("princeton: convert", usage.seconds)


def measure_first_lookup(table: ResultTable, directory: Path) -> None:
    """Measure starting a process and looking up one noun."""
    usage = measure_cli("senses", directory / "oewn.sensetag", "bank.n")
    wn_usage = measure_script(_WN_LOOKUP_SCRIPT, directory / "wn")
    table.add_comparison("oewn: start and look up one noun, beside wn", usage.seconds, wn_usage.seconds)
    usage = measure_cli("senses", directory / "princeton.sensetag", "bank.n")
    nltk_usage = measure_script(_NLTK_LOOKUP_SCRIPT)
    table.add_comparison("princeton: start and look up one noun, beside NLTK", usage.seconds, nltk_usage.seconds)


def measure_lookups(table: ResultTable, directory: Path) -> None:
    """Measure fetching nouns' senses with their keys or ids, glosses, examples and synonyms."""
    import nltk.data
    import wn
    from nltk.corpus import wordnet

    nltk.data.path.append(os.environ["NLTK_DATA"])
    wn.config.data_directory = directory / "wn"
    oewn = wn.Wordnet("oewn")
    all_nouns = sorted(name for name in wordnet.all_lemma_names("n") if name.isalpha())
    candidate_nouns = random.Random(1).sample(all_nouns, 2 * LOOKUP_COUNT)
    shared_nouns = [noun for noun in candidate_nouns if oewn.senses(noun, "n")]
    nouns = shared_nouns[:LOOKUP_COUNT]

    def query_wn(noun: str) -> object:
        senses = [(sense.id, sense.synset()) for sense in oewn.senses(noun, "n")]
        return [(sense_id, synset.definition(), synset.examples(), synset.lemmas()) for sense_id, synset in senses]

    def query_nltk(noun: str) -> object:
        senses = [(lemma.key(), lemma.synset()) for lemma in wordnet.lemmas(noun, "n")]
        return [(key, synset.definition(), synset.examples(), synset.lemma_names()) for key, synset in senses]

    def compare_lookups(wordnet_name: str, peer_name: str, query_peer: Callable[[str], object]) -> None:
        # One run only, because NLTK caches the synsets that it has read.
        with Project(directory / f"{wordnet_name}.sensetag") as project:
            seconds = measure_best_time(lambda: [project.senses(f"{noun}.n") for noun in nouns], max_runs=1)
        peer_seconds = measure_best_time(lambda: [query_peer(noun) for noun in nouns], max_runs=1)
        table.add_comparison(f"{wordnet_name}: {LOOKUP_COUNT} look-ups, beside {peer_name}", seconds, peer_seconds)

    compare_lookups("oewn", "wn", query_wn)
    compare_lookups("princeton", "NLTK", query_nltk)


def write_xml_dictionary(
    path: Path, root_name: str, entry_template: str, sense_template: str, entry_count: int
) -> None:
    """Write `entry_count` synthetic entries of three senses."""
    with path.open("w", encoding="utf-8") as stream:
        stream.write(f"<{root_name}>")
        for entry_index in range(entry_count):
            values = {"entry": entry_index, "word": f"w{entry_index}x"}
            senses = "".join(sense_template.format(sense=number, **values) for number in _SENSE_NUMBERS)
            stream.write(entry_template.format(senses=senses, **values))
        stream.write(f"</{root_name}>")


def write_wiktionary(path: Path, entry_count: int) -> None:
    """Write `entry_count` synthetic records in each of four languages. Like real ones, they are mostly other data."""
    with gzip.open(path, "wt", encoding="utf-8", compresslevel=1) as stream:
        for entry_index in range(entry_count):
            word = f"w{entry_index}x"
            glosses = [_GLOSS.format(sense=number, entry=entry_index) for number in _SENSE_NUMBERS]
            senses = [{"glosses": [gloss], "examples": [{"text": f"A {word}."}]} for gloss in glosses]
            forms = [{"form": f"{word}{form_index}", "tags": ["plural"]} for form_index in range(30)]
            for language in ("en", *_OTHER_LANGUAGES):
                record = {"word": word, "pos": "noun", "lang_code": language, "forms": forms, "senses": senses}
                stream.write(json.dumps(record) + "\n")


def measure_structured_dictionaries(table: ResultTable, directory: Path, entry_count: int) -> None:
    """Measure creating a project with a synthetic dictionary in each structured format."""
    write_xml_dictionary(directory / "d.tei", "TEI", _TEI_ENTRY, _TEI_SENSE, entry_count)
    write_xml_dictionary(directory / "d.lift", "lift", _LIFT_ENTRY, _LIFT_SENSE, entry_count)
    write_wiktionary(directory / "d.jsonl.gz", entry_count)
    for name, inventory in (("tei", "d.tei"), ("lift", "d.lift"), ("wiktionary", "d.jsonl.gz#en")):
        usage = measure_cli("new", directory / f"{name}.sensetag", "--inventory", directory / inventory)
        table.add_duration(f"{name}: read {entry_count:,} entries", usage.seconds)
        table.add_row(f"{name}: peak memory", f"{usage.megabytes:.0f} MB")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark with the command-line `arguments`."""
    parser = create_argument_parser(__doc__)
    parser.add_argument("--data", type=Path, default=DATA_DIRECTORY, help="the directory with oewn-lmf and nltk_data")
    parser.add_argument("--entries", type=int, default=ENTRY_COUNT, help="the size of the synthetic dictionaries")
    options = parser.parse_args(arguments)
    data_directory = options.data
    oewn_path = data_directory / "oewn-lmf/oewn-dev.xml.gz"
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        environment = {"SENSETAG_DATA": str(directory / "data"), "NLTK_DATA": str(data_directory / "nltk_data")}
        with mock.patch.dict(os.environ, environment):
            table = ResultTable("wn or NLTK")
            measure_structured_dictionaries(table, directory, options.entries)
            if not oewn_path.exists():
                print(f"Skipped the wordnets: {oewn_path} does not exist.")
                return
            measure_conversion(table, oewn_path, directory)
            measure_first_lookup(table, directory)
            measure_lookups(table, directory)


if __name__ == "__main__":
    main()
