"""The default gene model; docs/genes-correlated.md has its equations."""

from jointchip.states.counts.study import fit

__all__ = ["fit"]
