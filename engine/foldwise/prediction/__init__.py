"""Using a final model: on new patients, and at another hospital."""
