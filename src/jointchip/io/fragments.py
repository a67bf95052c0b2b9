"""Fragments on disk: a JSON line of statistics, one of chromosomes, then the raw arrays."""

import json
from pathlib import Path

import numpy as np

from jointchip.data.fragments import Fragments
from jointchip.errors import InputError

ARRAYS = {"offsets": "<i8", "position": "<i4", "span": "<u2", "reverse": "?", "paired": "?"}
ALIGNMENT = 8  # with the widest type first, every array then starts at a multiple of its item size


def save_fragments(fragments: Fragments, path: str | Path) -> None:
    chromosomes = dict(zip(fragments.chroms, fragments.lengths.tolist(), strict=True))
    text = f"{json.dumps(fragments.stats)}\n{json.dumps(chromosomes)}".encode()
    with Path(path).open("wb") as file:
        file.write(text + b" " * (-(len(text) + 1) % ALIGNMENT) + b"\n")
        for name, kind in ARRAYS.items():
            file.write(np.ascontiguousarray(getattr(fragments, name), dtype=kind).data)


def load_fragments(path: str | Path) -> Fragments:
    """The arrays are mapped, so only the parts in use are read. Changes never reach the file."""
    with Path(path).open("rb") as file:
        try:
            stats, chromosomes, at = json.loads(file.readline()), json.loads(file.readline()), file.tell()
        except ValueError:
            raise _incomplete(path) from None
    data = np.asarray(np.memmap(path, mode="c"))
    arrays: dict[str, np.ndarray] = {}
    for name, kind in ARRAYS.items():
        items = int(arrays["offsets"][-1]) if arrays else len(chromosomes) + 1
        stop = at + items * np.dtype(kind).itemsize
        if stop > len(data):
            raise _incomplete(path)
        arrays[name], at = data[at:stop].view(kind), stop
    return Fragments(list(chromosomes), np.array(list(chromosomes.values()), np.int64), stats=stats, **arrays)


def _incomplete(path: str | Path) -> InputError:
    return InputError(f"{path} is not a complete file of fragments. Delete it and run again.")
