"""Scenarios as tests."""

import pytest

from scenarios import needs, run

SEED = 1


def each_of(scenarios):
    return pytest.mark.parametrize("scenario", scenarios, ids=lambda scenario: scenario.__name__)


def assert_right(scenario, request):
    data = request.getfixturevalue("real_data") if "data" in needs(scenario) else None
    figures = run(scenario, SEED, request.getfixturevalue("tmp_path"), data)
    listed = "\n".join(f"{'ok   ' if figure.is_right else 'WRONG'} {figure}" for figure in figures)
    assert figures and all(figure.is_right for figure in figures), listed
