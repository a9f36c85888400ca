"""Using a final model: for one patient, for a file of them, and at another hospital."""
