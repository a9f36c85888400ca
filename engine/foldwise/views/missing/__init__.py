"""The gaps in the predictors: where they are, what was put in them, and whether that matters."""
