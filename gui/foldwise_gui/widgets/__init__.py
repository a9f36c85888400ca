"""What the tabs are built from. Through these, users' text is never read as HTML."""
