"""Runs deepTools' programs."""

import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

from jointchip.errors import InputError

log = logging.getLogger(__name__)

# Read by matplotlib from the working folder. Users' names stay text, and every run gives the same ids.
_MATPLOTLIBRC = "text.parse_math: False\nsvg.fonttype: none\nsvg.hashsalt: jointchip\n"


def run_deeptools(program: str, arguments: str, folder: Path, *names: str) -> None:
    """`arguments` are split at spaces; `names` follow them unsplit."""
    found = shutil.which(
        program, path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    )
    if found is None:
        raise InputError(f"deepTools' {program} is not installed. Install deeptools, or set `qc: false`.")
    (folder / "matplotlibrc").write_text(_MATPLOTLIBRC)
    done = subprocess.run(
        [found, *arguments.split(), *names],
        cwd=folder,
        env={**os.environ, "SOURCE_DATE_EPOCH": "0"},  # no date in the SVG
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode:
        log.info("%s", done.stdout)
        raise InputError(
            f"deepTools' {program} failed with status {done.returncode}; the job's log has its message. "
            "Set `qc: false` to go on without the quality plots."
        )
