"""From a finished run to a paper: one plain document, written as Word, HTML, PDF and Excel."""
