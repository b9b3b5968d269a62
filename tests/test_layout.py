from collections import Counter
from pathlib import Path

import sensetag

MAX_MODULES_PER_DIRECTORY = 20


def test_no_directory_exceeds_module_limit():
    paths = Path(sensetag.__file__).parent.rglob("*.py")
    module_counts = Counter(path.parent for path in paths if path.name != "__init__.py")
    [(directory, module_count)] = module_counts.most_common(1)
    assert module_count <= MAX_MODULES_PER_DIRECTORY, directory
