"""Each library's status and note: its own verdict, and what the joint step adds (docs/libraries.md)."""

import logging
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from jointchip.data.verdict import Verdict
from jointchip.measure.measurements import Measurements
from jointchip.states.interface import ModelFit
from jointchip.states.verdicts.resemblance import resemblances

log = logging.getLogger(__name__)

DEPLETED_NOTE = "It shows next to no signal, as expected where `depleted` is set."
_LEFT_OUT = "It was left out, and the other libraries of {line} stand for that line."
_LINE_EMPTY = (
    "It was left out, so the results of {line} are empty. If the mark or factor was knocked out, degraded or "
    "inhibited there, set `depleted` to yes in the sample sheet."
)
_MISMATCHED = "It resembles {other} more than its own line, {line}. Check its label; it was used as labelled."


def failed_in_model(fit: ModelFit, data: Measurements, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """New verdicts on the libraries in which the model found no marked state, though it compared their lines."""
    fitted = fit.libraries
    return {
        sample: Verdict("failed", row["note"], verdicts[sample].figures if sample in verdicts else {})
        for sample, row in zip(fitted["sample"], fitted.to_dict("records"), strict=True)
        if row.get("status") == "failed" and fit.compared[data.line_of[data.samples.index(sample)]]
    }


def status_table(
    measurements: Measurements,
    with_signal: Measurements,
    verdicts: Mapping[str, Verdict],
    fitted: pd.DataFrame,
    depleted: Collection[str],
    usable: np.ndarray,
) -> pd.DataFrame:
    """A row a ChIP library. `fitted` has the model's `separation` of each library that it saw, and may have a remark."""
    resembled, by_model, rows = resemblances(with_signal), fitted.set_index("sample").to_dict("index"), []
    for sample, line_index in zip(measurements.samples, measurements.line_of, strict=True):
        verdict, line = verdicts.get(sample, Verdict("ok", "", {})), measurements.lines[line_index]
        status, note, joint = verdict.status, verdict.note, by_model.get(sample, {})
        if verdict.has_failed and sample in depleted:
            status, note = "ok", DEPLETED_NOTE
        elif verdict.has_failed:
            note += " " + (_LEFT_OUT if usable[line_index] else _LINE_EMPTY).format(line=line)
        elif sample in resembled:
            status, note = "mismatched", _MISMATCHED.format(other=resembled[sample], line=line)
        elif joint.get("status", "ok") != "ok":
            status, note = joint["status"], joint["note"]
        if status in ("failed", "mismatched"):
            log.warning("'%s': %s", sample, note)
        separation = joint.get("separation", np.nan)
        rows.append(
            {"sample": sample, "separation": separation, "status": status, "note": note, **verdict.figures}
        )
    return pd.DataFrame(rows)
