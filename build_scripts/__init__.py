"""Setting up, checking and packaging. Nothing here ships, except the launcher."""
