"""`rlcore explore`: a local page on which a result follows its settings."""
