"""One typed function for each rule. The scripts and the Python functions both call these."""
