"""What each library shows at each unit."""
