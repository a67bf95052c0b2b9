"""Keeps a reference that Snakemake has fetched."""

import shutil
from pathlib import Path


def download(remote: str, output: dict[str, Path]) -> None:
    shutil.copyfile(remote, output["local"])
