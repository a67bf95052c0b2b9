"""No import runs against the layout of docs/architecture.md."""

import re

import pytest
from studies import ROOT

from jointchip.locations import PACKAGE
from jointchip.workflow.code import parsed

FOLDERS = {path.name for path in PACKAGE.iterdir() if (path / "__init__.py").exists()}


def allowed():
    """The manual's table of folders: what each may import, with all that those may import in turn."""
    rows = re.findall(
        r"^\| `(\w+)/` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE
    )
    reach = {}
    for folder, imports in rows:  # a row may name only the rows above it, so there is no cycle
        reach[folder] = {folder}.union(*(reach[name] for name in re.findall(r"`(\w+)/`", imports)))
    return reach


def folders_imported(path):
    return {file.relative_to(PACKAGE).parts[0] for file in parsed(path)[1]} & FOLDERS


def test_the_manual_lists_every_folder():
    assert set(allowed()) == FOLDERS


@pytest.mark.parametrize("folder", sorted(FOLDERS))
def test_a_folder_imports_only_what_the_manual_allows(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        assert folders_imported(path) <= allowed()[folder], path


def test_models_know_no_files_and_readers_no_model():
    models = {"reads", "sites", "units", "measure", "states", "enrichment"}
    assert not any(allowed()[model] & {"io", "study"} for model in models)
    assert not allowed()["io"] & models and "workflow" not in allowed()["api"]


def test_the_shared_modules_import_no_folder():
    shared = (path for path in PACKAGE.glob("*.py") if path.stem not in ("__init__", "cli"))
    assert [path.name for path in shared if folders_imported(path)] == []


def test_each_script_calls_the_step_of_its_name():
    for script in (ROOT / "scripts").glob("*.py"):
        steps = [file.stem for file in parsed(script)[1] if file.parent.name == "steps"]
        assert steps == [script.stem]
