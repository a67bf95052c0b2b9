"""Every library of the study, with its verdict and its quality figures (docs/libraries.md)."""

from collections.abc import Sequence

import pandas as pd

from jointchip.states.tables import merged_statuses
from jointchip.steps.results import JointFit
from jointchip.study.model import Library

_LEADING = ["sample", "status", "note", "cell_line", "antibody", "role"]


def library_table(libraries: Sequence[Library], fits: Sequence[JointFit]) -> pd.DataFrame:
    table = merged_statuses([fit.libraries for fit in fits])
    table = table.reindex([library.sample for library in libraries]).reset_index()
    table["antibody"] = [library.antibody for library in libraries]
    return table[[*_LEADING, *table.columns.drop(_LEADING)]]
