import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest
from hatchling.builders.wheel import WheelBuilder
from studies import ROOT

from jointchip.errors import InputError
from jointchip.workflow.launch import snakemake_arguments


def run(folder, *arguments, module="jointchip", ok=True):
    command = [sys.executable, "-m", module, *arguments]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert (done.returncode == 0) == ok and "Traceback" not in done.stdout, done.stdout
    return done.stdout


def test_version(tmp_path):
    assert run(tmp_path, "--version").split() == ["jointchip", version("jointchip")]


def test_a_new_folder_runs_with_plain_snakemake(tmp_path):
    run(tmp_path, "init", ".")
    assert str(ROOT) not in (tmp_path / "Snakefile").read_text()
    (tmp_path / "counts.tsv").write_text("gene_id\ta\ng1\t5\n")
    for name, line in (("samples.tsv", "a\tA\tH3K4me3\n"), ("config.yaml", "counts: counts.tsv\n")):
        with (tmp_path / "config" / name).open("a") as file:
            file.write(line)
    assert "fit_genes" in run(tmp_path, "--profile", "slurm", "--dry-run", module="snakemake")


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "A_CTCF.bam").touch()
    assert "Check study/config/samples.tsv" in run(tmp_path, "init", "study", "--bams", ".")
    (tmp_path / "study/config/config.yaml").write_text("mine")
    run(tmp_path, "init", "study")
    assert "exists" in run(tmp_path, "init", "study", "--bams", ".", ok=False)
    assert "another study" in run(tmp_path, "demo", "study", ok=False)
    assert (tmp_path / "study/config/config.yaml").read_text() == "mine"
    assert str(tmp_path / "A_CTCF.bam") in (tmp_path / "study/config/samples.tsv").read_text()


def test_a_missing_config_is_one_line(tmp_path):
    (line,) = run(tmp_path, "run", ok=False).splitlines()
    assert "jointchip init" in line


def test_demo_passes_targets_and_options_on(tmp_path):
    plan = run(tmp_path, "demo", "here", "genes", "--dry-run", "--profile", "slurm")
    assert "fit_genes" in plan and "fit_sites" not in plan and str(tmp_path / "here/slurm") in plan


@pytest.mark.parametrize(
    ("given", "all_cores"),
    [("genes -n", True), ("-c2", False), ("--cores 2", False), ("-j 3", False), ("--profile=mine", False)],
)
def test_all_cores_unless_told_otherwise(given, all_cores):
    arguments = [*given.split(), "--configfile", __file__]
    assert snakemake_arguments(arguments)[1:] == ["--cores=all"] * all_cores + arguments


def test_the_slurm_profile_is_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert snakemake_arguments([f"--configfile={__file__}", "--profile", "slurm"])[-1] == str(
        ROOT / "profiles/slurm"
    )


def test_the_wheel_carries_the_workflow(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    folders = ("config", "envs", "profiles", "resources", "rules", "scripts")
    files = [ROOT / "Snakefile", *(path for name in folders for path in (ROOT / name).rglob("*"))]
    wanted = {path.relative_to(ROOT) for path in files if path.is_file() and path.suffix != ".pyc"}
    with zipfile.ZipFile(wheel) as archive:
        carried = set(archive.namelist())
    assert {"jointchip/py.typed", *(f"jointchip/bundled/{path}" for path in wanted)} <= carried


def test_a_missing_config_file_is_named():
    with pytest.raises(InputError, match=r"nope\.yaml\. Correct"):
        snakemake_arguments(["--configfile", "nope.yaml"])
