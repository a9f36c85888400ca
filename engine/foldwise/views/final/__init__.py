"""The models refitted on all patients: what they say, and how to work them by hand."""
