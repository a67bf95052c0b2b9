"""Refuses libraries of one line that are not independent of each other."""

from collections.abc import Sequence

from jointchip.data.fragments import Fragments
from jointchip.errors import InputError
from jointchip.reads.sharing import shared_molecules


def check_replicates(samples: Sequence[str], sources: Sequence[Fragments]) -> list[str]:
    """Returns the samples, all of which have passed."""
    problems = [
        f"'{pair.first}' and '{pair.second}' share {pair.seen:.0%} of their molecules, where chance gives "
        f"{pair.expected:.0%}. "
        "If they are lanes or runs of one library, give their rows one sample name. If one is a copy or a part "
        "of the other, remove it."
        for pair in shared_molecules(dict(zip(samples, sources, strict=True)))
    ]
    if problems:
        raise InputError("\n".join(problems))
    return list(samples)
