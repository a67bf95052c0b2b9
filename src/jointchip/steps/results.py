"""What one step hands to several others."""

from typing import NamedTuple

import pandas as pd

from jointchip.measure.measurements import Measurements
from jointchip.states.states import States


class JointFit(NamedTuple):
    """Of one antibody and one kind of unit. It does not depend on the FDR."""

    measurements: Measurements
    states: States
    libraries: pd.DataFrame  # their read statistics and verdicts
