"""The workflow on studies with the traits of real ones."""

from scenarios import workflows
from scenarios.checking import assert_right, each_of


@each_of(workflows.SCENARIOS)
def test_the_answer_is_right(scenario, request):
    assert_right(scenario, request)
