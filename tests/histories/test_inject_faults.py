import runpy
from pathlib import Path

import pytest

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools/inject_faults.py"))


@pytest.mark.parametrize("fault", TOOL["FAULTS"], ids=lambda fault: fault.name)
def test_fault_applies_and_compiles(fault):
    faulty_source = TOOL["build_faulty_source"](fault)
    assert faulty_source != (TOOL["ROOT_DIRECTORY"] / "sensetag" / fault.path).read_text("utf-8")
    compile(faulty_source, fault.path, "exec")


def test_outdated_fault_raises_error_that_names_it():
    fault = TOOL["FAULTS"][0]._replace(original="text that the file lacks")
    with pytest.raises(TOOL["OutdatedFaultError"], match=f"{fault.name} no longer applies.* 0 occurrences"):
        TOOL["build_faulty_source"](fault)
