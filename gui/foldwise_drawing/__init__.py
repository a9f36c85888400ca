"""The one renderer of figures and report pages, which the window and the API both use."""
