"""The one renderer of Figures, for the screen and for export."""
