"""The genes, sites or regions that are measured."""
