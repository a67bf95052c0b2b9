import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointchip.calls import log_qvalues, qvalues
from jointchip.states.tables import pattern_text


@given(st.lists(st.sampled_from([0, 0.01, 0.2, 0.5]) | st.floats(0, 1), min_size=1))
def test_a_qvalue_is_the_mean_error_of_all_that_are_as_sure(errors):
    errors = np.array(errors, dtype=float)
    expected = [error if error > 0.5 else errors[errors <= error].mean() for error in errors]
    assert qvalues(errors) == pytest.approx(expected)
    assert qvalues(np.append(np.nan, errors)) == pytest.approx([np.nan, *expected], nan_ok=True)


def test_patterns_keep_their_leading_zeros():
    assert pattern_text(np.array([[False, False, True], [True, False, False]])).tolist() == ["001", "100"]


def test_log_qvalues_agree_and_keep_apart_what_a_float_cannot():
    errors = np.append(np.random.default_rng(0).random(50), [0.1, 0.1])
    assert np.exp(log_qvalues(np.log(errors))) == pytest.approx(qvalues(errors))
    assert log_qvalues(np.array([-2000.0, -3000.0])) == pytest.approx([-2000 - np.log(2), -3000])
