import os
import shutil
import subprocess
import tempfile
import time

import pytest
from studies import BIN, ROOT

CLUSTER = ROOT.parent / "shared" / "local-slurm.sh"


@pytest.fixture
def slurm():
    """The environment of a private one-node Slurm without accounting."""
    if not CLUSTER.is_file() or os.geteuid() != 0:
        pytest.skip("needs root and ../shared/local-slurm.sh")
    with tempfile.TemporaryDirectory() as folder:
        started = subprocess.run(["bash", CLUSTER, "up", folder], capture_output=True, text=True)
        if started.returncode:
            pytest.skip(f"Slurm does not start here: {started.stderr[-300:]}")
        yield os.environ | {
            "SLURM_CONF": f"{folder}/slurm.conf",
            "PATH": f"{folder}/bin:{os.environ['PATH']}",
        }
        subprocess.run(["bash", CLUSTER, "down", folder], check=True)


def test_the_demo_survives_a_cancelled_job_and_equals_a_local_run(slurm, demo, tmp_path):
    shutil.copytree(ROOT / "config", tmp_path / "config")
    for name in ("Snakefile", "rules", "scripts", "envs", "profiles", "slurm"):
        (tmp_path / name).symlink_to(ROOT / name)
    with (tmp_path / "terminal.txt").open("w") as terminal:
        command = ["timeout", "-k", "10", "600", BIN / "snakemake", "--profile", "slurm"]
        run = subprocess.Popen(command, cwd=tmp_path, env=slurm, stdout=terminal, stderr=terminal)
        waiting = []
        while not waiting and run.poll() is None:
            time.sleep(0.3)
            waiting = subprocess.check_output(
                ["squeue", "-h", "-t", "pending", "-o", "%i"], env=slurm
            ).split()
        subprocess.run(["scancel", *waiting[:1]], env=slurm)
        run.wait()
    output = (tmp_path / "terminal.txt").read_text()
    assert run.returncode == 0, output[-5000:]
    assert "CANCELLED" in output
    tables = [
        path.relative_to(demo) for kind in ("tsv", "narrowPeak") for path in demo.glob(f"results/**/*.{kind}")
    ]
    assert len(tables) > 20
    assert [name for name in tables if (demo / name).read_bytes() != (tmp_path / name).read_bytes()] == []
