"""Sites in studies with the traits of real ones."""

from scenarios import real_sites, simulated_sites
from scenarios.checking import assert_right, each_of


@each_of(real_sites.SCENARIOS + simulated_sites.SCENARIOS)
def test_the_answer_is_right(scenario, request):
    assert_right(scenario, request)
