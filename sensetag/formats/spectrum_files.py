"""Read the bundled frequency spectra: `frequency<TAB>item count` rows below `#` comments."""

from sensetag.files.app_paths import get_resource_path


def read_bundled_spectrum(name: str) -> dict[int, int]:
    """Return the number of items with each frequency in the spectrum `name`."""
    text = get_resource_path(f"spectra/{name}.tsv").read_text("utf-8")
    item_count_by_frequency = {}
    for line in text.splitlines():
        if not line.startswith("#"):
            frequency, item_count = line.split("\t")
            item_count_by_frequency[int(frequency)] = int(item_count)
    return item_count_by_frequency
