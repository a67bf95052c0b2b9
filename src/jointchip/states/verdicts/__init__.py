"""Each library judged alone, and replicates that resemble another line; docs/libraries.md has the method."""
