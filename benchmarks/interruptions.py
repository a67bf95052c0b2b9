"""Kills the demo at random moments. Whatever it leaves must be whole, and it must resume to the same results."""

import argparse
import random
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from interrupting import results, run_until
from studies import ROOT, snakemake


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument(
        "--longest", type=float, default=14, help="seconds that a run may last before its kill"
    )
    arguments, draw, kills, passes = parser.parse_args(), random.Random(1), 0, 0
    with TemporaryDirectory() as scratch:

        def fresh(name: str) -> Path:
            return shutil.copytree(ROOT / "config", Path(scratch, name, "config")).parent

        run_until(whole := fresh("whole"), None)
        expected = results(whole)
        while kills < arguments.kills:
            folder = fresh(str(passes := passes + 1))
            while not run_until(
                folder,
                draw.uniform(1, arguments.longest) if kills < arguments.kills else None,
                spare_jobs=kills % 3 == 0,
            ):
                kills += 1
                assert results(folder).items() <= expected.items(), f"kill {kills} left a wrong file"
                snakemake(folder, "--unlock")
            assert results(folder) == expected, f"pass {passes} ended with other results"
    print(f"{kills} kills in {passes} passes; each ended with the same {len(expected)} files")


if __name__ == "__main__":
    main()
