"""A prior over which lines are marked or bound, at a cost linear in the lines. Genes and sites share it."""
