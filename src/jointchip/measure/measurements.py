"""What every gene model takes and returns."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from jointchip.calls import Posteriors
from jointchip.errors import InputError

MIN_GENES = 50


@dataclass(frozen=True)
class GeneData:
    """Counts of one antibody: G genes, L ChIP libraries of K cell lines, and C control libraries."""

    counts: np.ndarray  # G × L
    libraries: list[str]
    lines: list[str]
    line_of: np.ndarray  # L indices into `lines`
    controls: np.ndarray  # G × C; C may be 0
    controls_of: np.ndarray  # L × C, true where the control serves the library
    covariates: dict[str, np.ndarray] = field(default_factory=dict)  # finite; `length` is in bases
    chromosome: np.ndarray | None = None  # G names, where known

    def check(self) -> None:
        """Refuses counts that no model can learn from."""
        if len(self.counts) < MIN_GENES:
            raise InputError(
                f"Only {len(self.counts)} genes were counted, and the model needs at least {MIN_GENES} to learn "
                "the background. Give all genes, and name those you care about in genes.of_interest."
            )
        for name, counts, serving in zip(self.libraries, self.counts.T, self.controls_of, strict=True):
            if not counts.any():
                raise InputError(f"Sample {name} has no reads in any gene. Check its counts, or remove it.")
            if serving.any() and not self.controls[:, serving].any():
                raise InputError(
                    f"The control of {name} has no reads in any gene. Check its counts, or remove it."
                )


@dataclass(frozen=True)
class JointFit(Posteriors):
    """The genes' posteriors, and what the model learnt on the way."""

    patterns: pd.DataFrame  # `pattern` (such as "0110"), `prior`, `expected_genes`; most common first
    fits: pd.DataFrame  # fitted parameters, `iterations` and `converged`
    libraries: pd.DataFrame  # one row a ChIP library: `sample`, `separation`, `status`, `note`
    unmarked_mean: np.ndarray  # G × L, a library's expected count if unmarked
    marked_mean: np.ndarray  # G × L, and if marked
