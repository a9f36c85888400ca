"""The TRIPOD+AI checklist, with the topics in our own words: what the report covers, and what it cannot."""

from foldwise.exhibits import Cell, Tabulation, Topic
from foldwise.reporting.contents import Contents

NOT_APPLICABLE = "Does not apply"
NOTE = (
    "The topics are paraphrased. For submission, fill in the official checklist (tripod-statement.org) with "
    "the page numbers of your manuscript."
)


def checklist(contents: Contents) -> Tabulation:
    plan, where = contents.results.plan, contents.where

    def developed(place: str) -> str:
        return place if plan.candidates else NOT_APPLICABLE

    groups = where(*contents.on(Topic.FAIRNESS))
    equation = where("equation", model=contents.model.key) if contents.model else ""
    external = plan.external is not None
    applied = "Methods: validation" if external else NOT_APPLICABLE if plan.candidates else "Methods: models"
    centres = plan.cohort.centre is not None
    # The item, its topic, where the report covers it, and what is left to the author.
    items = (
        ("1", "Title", "A draft title", "Name the population"),
        ("2", "Abstract", "Summary", "Write the abstract"),
        ("3a–c", "Clinical context, intended use and users, known inequalities", "", "All"),
        ("4", "Aims", "", "All"),
        ("5a–b", "Where the data came from, and when", "", "All"),
        (
            "6a–c",
            "Setting, eligibility and treatments",
            f"Methods: patients; {where('flow')}",
            "Setting and treatments",
        ),
        ("7", "Cleaning and checking of the data", where("flow", "decisions"), "What was done beforehand"),
        ("8a–c", "The outcome and how it was judged", "Methods: outcome", "Definition, assessors, blinding"),
        (
            "9a–c",
            "The predictors and how they were measured",
            "Methods: predictors",
            "Why these; timing, blinding",
        ),
        ("10", "Why this many patients", where("sample-size"), "How the size came about"),
        (
            "11",
            "Missing values",
            "Methods: missing data" if plan.cohort.predictors else "",
            "Why they are missing",
        ),
        ("12a", "How the data were divided", developed("Methods: validation"), ""),
        ("12b", "Coding and transforming of predictors", developed("Methods: predictors, models"), ""),
        (
            "12c",
            "Building, tuning and internal validation",
            developed("Methods: models, validation"),
            "Why these models",
        ),
        (
            "12d",
            "Differences between centres",
            where("centres") if centres else NOT_APPLICABLE,
            "Describe" if centres else "",
        ),
        ("12e", "Measures and plots", "Methods: measures", ""),
        ("12f", "Any updating of a model", "None in this analysis", ""),
        (
            "12g",
            "How predictions were made for evaluation",
            applied,
            "The model's source" if not plan.candidates else "",
        ),
        (
            "13",
            "Unequal outcome groups",
            developed("Methods: models" if plan.outcome.predicts_risk else NOT_APPLICABLE),
            "",
        ),
        ("14", "Fairness", groups, "Which groups matter, and why"),
        ("15", "What the model gives, and any thresholds", "Methods: outcome", "Thresholds for action"),
        (
            "16",
            "How the evaluation data differ",
            where("characteristics") if external else NOT_APPLICABLE,
            "Setting" if external else "",
        ),
        ("17", "Ethical approval and consent", "", "All"),
        ("18a–d", "Funding, conflicts of interest, protocol, registration", "", "All"),
        ("18e–f", "Access to data and code", "Methods: software", "Whether and how they are shared"),
        ("19", "Involvement of patients and the public", "", "All"),
        ("20a", "Flow of patients", where("flow"), ""),
        ("20b–c", "Characteristics of the patients", where("characteristics"), "Key dates and treatments"),
        ("21", "Patients and events analysed", "Results: patients", ""),
        (
            "22",
            "The model in full",
            developed(equation),
            "Share the model file" if plan.candidates and not equation else "",
        ),
        (
            "23a",
            "Performance, with intervals",
            where("performance", "all-measures"),
            "Key subgroups" if not groups else "",
        ),
        (
            "23b",
            "Performance across centres",
            where("centres") if centres else NOT_APPLICABLE,
            "Describe" if centres else "",
        ),
        ("24", "Results of any updating", "None in this analysis", ""),
        ("25", "Interpretation", "", "All"),
        ("26", "Limitations", "Limitations", "Those beyond the data"),
        (
            "27a–c",
            "Use in practice: missing inputs, skills needed, next steps",
            equation,
            "All but missing inputs" if equation else "All",
        ),
    )
    rows = tuple((item, topic, place, Cell(left, tone="strong")) for item, topic, place, left in items)
    header = ("Item", "Topic", "In this report", "Only the author can write")
    return Tabulation("tripod", "TRIPOD+AI checklist", header, rows, (NOTE,))
