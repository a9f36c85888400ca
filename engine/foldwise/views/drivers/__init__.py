"""Views of what a model does with its predictors."""
