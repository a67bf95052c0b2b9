import fcntl
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from studies import ROOT, snakemake

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """The demo's folder after a real run, which all test processes share and must not change."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "demo"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "terminal.txt").exists():
            shutil.copytree(ROOT / "config", folder / "config", dirs_exist_ok=True)
            (folder / "terminal.txt").write_text(snakemake(folder))
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With NO_SKIPS set, a test that lacks its data or its program fails."""
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report
