"""The genome's GC content, in bins that are smaller than a fragment."""

from dataclasses import dataclass

import numpy as np

from jointchip.chromosomes import match

BIN_BITS = 6
BIN = 1 << BIN_BITS
UNKNOWN = 255  # of a bin that holds an N; the last bin of a chromosome may be short, and is unknown too


@dataclass(frozen=True)
class GcContent:
    lengths: dict[str, int]  # the FASTA's chromosomes
    offsets: np.ndarray  # where each chromosome's bins begin, and their total
    strong: np.ndarray  # uint8, the G and C among each bin's bases, or UNKNOWN

    def on(self, chroms: list[str]) -> list[np.ndarray]:
        """The bins of each chromosome, however it is spelt; none for one that the FASTA lacks."""
        found = match(chroms, list(self.lengths)).tolist()
        return [
            self.strong[self.offsets[at] : self.offsets[at + 1]] if at >= 0 else self.strong[:0]
            for at in found
        ]


def strong_bases(sequence: str) -> np.ndarray:
    """The bins of an upper-case sequence."""
    bases = np.frombuffer(sequence.encode("ascii", "replace").ljust(-(-len(sequence) // BIN) * BIN), np.uint8)

    def count(first: int, second: int) -> np.ndarray:
        return np.bitwise_count(np.packbits((bases == first) | (bases == second)).view(np.uint64))

    strong = count(*b"GC")
    return np.where(strong + count(*b"AT") == BIN, strong, np.uint8(UNKNOWN))
