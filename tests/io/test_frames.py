"""A data frame meets the same checks as a file."""

import numpy as np
import pandas as pd
import pytest

from jointchip.errors import InputError
from jointchip.io.count_table import locate_counts, read_counts
from jointchip.io.intervals import read_sites
from jointchip.io.sheet import read_sheet
from jointchip.io.tables import Frame

COUNTS = pd.DataFrame({"gene_id": ["g", "#2", 'a\t"b'], "gc": [1 / 3, np.nan, 1e-7], "b": [3.0, 0.0, 1200.0]})
SHEET = pd.DataFrame({"sample": ["#2", "in"], "Cell Line": 1, "antibody": [" K4", None]})
SHEET_COLUMNS = ["sample", "cell_line", "antibody", "file"]
SITES = pd.DataFrame({"start": [10, 50], "end": [20, 70], "chrom": "chr1"})


def counts_of(frame):
    return read_counts(locate_counts(Frame("counts", frame), ["b"]), ["b"], [])


@pytest.mark.parametrize("frame", [COUNTS, COUNTS.convert_dtypes(), COUNTS.astype({"gene_id": "category"})])
def test_counts_keep_every_row_and_digit(frame):
    pd.testing.assert_frame_equal(counts_of(frame), COUNTS.astype({"b": int}), check_exact=True)


@pytest.mark.parametrize("value", [-1, 2.5, np.nan, np.inf, "many"])
def test_a_bad_count_is_named_by_its_position(value):
    with pytest.raises(InputError, match=r"^counts.iloc\[1\], column 'b'"):
        counts_of(COUNTS.assign(b=[1, value, 2]).set_axis([7, 8, 9]))


def test_a_sheet_is_keyed_by_place(tmp_path):
    assert read_sheet(Frame("samples", SHEET), SHEET_COLUMNS) == {
        "samples.iloc[0]": {"sample": "#2", "cell_line": "1", "antibody": "K4"},
        "samples.iloc[1]": {"sample": "in", "cell_line": "1"},
    }
    SHEET.to_csv(path := tmp_path / "s.csv", index=False)
    assert list(read_sheet(path, SHEET_COLUMNS)) == [f"{path}, line 3"]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (SHEET.drop(columns="Cell Line"), "there is no column 'cell_line'"),
        (SHEET.head(0), "no rows"),
        (pd.DataFrame(), "expected a header"),
    ],
)
def test_a_bad_sheet_is_refused(frame, message):
    with pytest.raises(InputError, match=f"^samples: {message}"):
        read_sheet(Frame("samples", frame), SHEET_COLUMNS)


def test_sites_by_name_by_position_and_from_a_narrow_peak(tmp_path):
    expected = [["chr1", 10, 20, 15, 0], ["chr1", 50, 70, 60, 0]]
    for frame in (SITES, pd.DataFrame([row[:3] for row in expected])):
        assert read_sites(Frame("sites", frame)).to_numpy().tolist() == expected
    (tmp_path / "p").write_text("chr1\t10\t20\tp\t0\t.\t2.5\t-1\t-1\t3\n")
    assert read_sites(tmp_path / "p").to_numpy().tolist() == [["chr1", 10, 20, 13, 2.5]]
    with pytest.raises(InputError, match=r"^sites.iloc\[1\].*outside"):
        read_sites(Frame("sites", SITES.assign(summit=12)))


def test_no_sites(tmp_path):
    (tmp_path / "none.bed").touch()
    assert read_sites(tmp_path / "none.bed").empty and read_sites(Frame("sites", SITES.head(0))).empty
