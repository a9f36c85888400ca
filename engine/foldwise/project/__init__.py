"""What is kept on disk: studies and final models. The format is in docs/studies.md."""

STUDY_SUFFIX = ".foldwise"
MODEL_SUFFIX = ".foldwise-model"
HOLDS_PATIENTS = "The study file holds the patient data. Keep it as safe as the table itself."
