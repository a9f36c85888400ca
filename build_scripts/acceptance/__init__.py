"""Tries a built download as its user would: install, start, compare, upgrade, uninstall."""
