"""The plain types that readers fill and models take."""
