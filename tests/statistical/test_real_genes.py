"""Genes and regions in studies with the traits of real ones."""

from scenarios import real_genes, simulated_genes
from scenarios.checking import assert_right, each_of


@each_of(real_genes.SCENARIOS + simulated_genes.SCENARIOS)
def test_the_answer_is_right(scenario, request):
    assert_right(scenario, request)
