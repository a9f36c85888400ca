"""Views of how much a model owes to the patients that it happened to be fitted to."""
