"""The data of the searchable gene table, packed for resources/report/report.js."""

import base64
import gzip
import json

import numpy as np

from jointchip.report.results import GeneResults

_STEPS = 100  # posteriors are shown to two decimals
_NOT_MEASURED = 255


def packed_genes(genes: GeneResults) -> str:
    """Gzip in base64 of: a line of JSON, then bytes line by line: the posteriors, and each byte of the counts."""
    calls, states, lines = genes.calls, genes.states, genes.states.lines
    counts = (genes.measurements.values @ genes.measurements.membership).T
    order = np.lexsort((-np.nansum(states.marked, axis=1), -states.differential))
    head = {
        "lines": lines,
        "ids": calls["gene_id"].to_numpy()[order].tolist(),
        "names": calls["gene_name"].to_numpy()[order].tolist(),
        "differential": np.nan_to_num(np.rint(_STEPS * states.differential[order]), nan=-1)
        .astype(int)
        .tolist(),
    }
    # The counts' high bytes are nearly all zero, and pack far better when they stand together.
    planes = np.ascontiguousarray(counts[:, order], "<u4").reshape(-1, 1).view(np.uint8).T
    posteriors = np.nan_to_num(np.rint(_STEPS * states.marked[order].T), nan=_NOT_MEASURED).astype(np.uint8)
    data = json.dumps(head).encode() + b"\n" + posteriors.tobytes() + planes.tobytes()
    return base64.b64encode(gzip.compress(data, 2, mtime=0)).decode()
