"""Seeded data with a known truth, for the tests and the benchmarks."""
