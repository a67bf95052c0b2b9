"""The gene paper's model; docs/genes-published.md has its equations."""
