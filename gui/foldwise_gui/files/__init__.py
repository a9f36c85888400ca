"""Saving, opening, recovering and exporting a study."""
