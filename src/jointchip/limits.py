"""The largest inputs that are accepted. Each is well above real use; docs/limits.md gives the reasons."""

MAX_PUBLISHED_LINES = 12
MAX_LINES = 500
MAX_SHEET_ROWS = 10_000
MAX_GENES = 1_000_000
MAX_REGIONS = 5_000_000
MAX_CONTIGS = 1_000_000
MAX_MOTIF_WIDTH = 100
MAX_TEXT_LINE = 8 * 2**20
MAX_NAME_BYTES = 150
MAX_COORDINATE = 2**31 - 1
