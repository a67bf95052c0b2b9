"""The gene paper's model; docs/genes-published.md has its equations."""

from jointchip.states.published.study import fit

__all__ = ["fit"]
