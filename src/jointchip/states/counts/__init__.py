"""The default gene model; docs/genes-correlated.md has its equations."""
