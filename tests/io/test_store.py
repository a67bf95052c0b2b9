import numpy as np
import pandas as pd
import pytest

from jointchip.data.probes import Probes
from jointchip.errors import InputError
from jointchip.io import store
from jointchip.study.settings import ReadSettings


@pytest.mark.parametrize("size", [0, 5, 3_000_000])
def test_values_come_back_as_they_were(tmp_path, size):
    table = pd.DataFrame(
        {
            "text": ["001", "γ"],
            "whole": pd.array([1, None], "Int64"),
            "mixed": pd.Series([2, np.nan], dtype=object),
            "flag": [True, False],
        }
    )
    at = np.arange(size, dtype=np.int32)
    probes = Probes(["chr1"], np.array([0, size]), at, at[::-1], at.astype(np.float32))
    store.save(
        {"pairs": [probes, ReadSettings(1, "auto")], "table": table, "grid": np.eye(2, 3).T}, tmp_path / "a"
    )
    back = store.load(tmp_path / "a")
    assert repr(back["pairs"]) == repr([probes, ReadSettings(1, "auto")])
    np.testing.assert_array_equal(back["pairs"][0].end, probes.end)
    np.testing.assert_array_equal(back["grid"], np.eye(2, 3).T)
    pd.testing.assert_frame_equal(back["table"].fillna({"mixed": 0}), table.fillna({"mixed": 0}))
    back["pairs"][0].start[:] = -1
    np.testing.assert_array_equal(store.load(tmp_path / "a")["pairs"][0].start, at)


@pytest.mark.parametrize("kept", [0, 9, -1, -40])
def test_a_file_that_is_cut_short_is_refused(tmp_path, kept):
    store.save(np.arange(99), path := tmp_path / "a")
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="incomplete"):
        store.load(path)
