"""Which cut-off? One that the user types or a rule finds, and what it does for patients."""

import math
from dataclasses import replace

from foldwise.errors import InputError
from foldwise.exhibits import (
    Cell,
    Control,
    Panel,
    Passage,
    Picker,
    Section,
    Settings,
    Slider,
    Tabulation,
    TextBox,
    Topic,
)
from foldwise.measures.cutoffs import Rates
from foldwise.measures.sample import Sample
from foldwise.measures.score import Undefined
from foldwise.prose import Cited, joined
from foldwise.validation import cutoffs
from foldwise.validation.cutoffs import Cutoff, Find
from foldwise.validation.entries import Entry
from foldwise.validation.estimators import EXTERNAL
from foldwise.validation.results import Results
from foldwise.views.choosing import chosen_column, chosen_model, column_picker, validated_picker
from foldwise.views.cutoff_exhibits import Judge
from foldwise.views.threshold import confusion_table, weighting_note
from foldwise.views.view import View, at_once
from foldwise.views.voice import name_of, setting_of

YOUDEN_1950 = "Youden WJ. Index for rating diagnostic tests. Cancer 1950;3:32–35."
RULES = {
    "youden": "Best balance (Youden)",
    "sensitivity": "Sensitivity of at least…",
    "specificity": "Specificity of at least…",
}
SHARES = (*(percent / 100 for percent in range(50, 100)), 1.0)
USUAL_SHARE = 0.9
UNSTEADY = 0.1  # between a rule's sensitivity or specificity and that at the cut-off which it gave
GIVEN = "A cut-off that was picked by looking at these patients will do less well in new ones."
FROM_DEVELOPMENT = "It was found in the development patients, and applied unchanged to the external ones."
INSIDE_FOLDS = (
    "The rule was applied inside the folds of a cross-validation, so that no patient was classified by a "
    "cut-off that they had helped to find. Each interval also spans that of the reported cut-off."
)
PLACED_IN_FOLDS = (
    "Each patient was placed by cut-offs found without them, so these figures can differ from a count at the "
    "cut-offs named."
)
THESE_CENTRES = "The intervals are for these centres, and not for centres at large."


def _typed(text: str, model: Entry) -> list[float]:
    """None, one, or two such as "4 to 7". A risk is written as 15% or 0.15."""
    parts, values = [part.strip() for part in text.split(" to ") if part.strip()], []
    for part in parts:
        try:
            number = float(part.removesuffix("%"))
        except ValueError:
            number = math.nan
        # A score that is itself a percentage keeps its own units.
        values.append(round(number / 100, 15) if part.endswith("%") and not model.is_marker else number)
    usable = math.isfinite if model.is_marker else lambda risk: 0 < risk < 1
    if len(values) > 2 or not all(map(usable, values)):
        example = (
            f"a value of {model.label}, such as 4.5" if model.is_marker else "a risk, such as 15% or 0.15"
        )
        raise InputError(f"The cut-off cannot be “{text}”. Type {example}, or two with “to” between them.")
    return values


def _rules(share: float) -> dict[str, tuple[Find, str]]:
    """Each with its name in a sentence."""
    return {
        "youden": (Rates.youden, "the best balance of sensitivity and specificity (Youden's index)"),
        "sensitivity": (lambda rates: rates.sensitive(share), f"a sensitivity of at least {100 * share:g}%"),
        "specificity": (lambda rates: rates.specific(share), f"a specificity of at least {100 * share:g}%"),
    }


def _ends(share: float) -> list[Find]:
    """To rule out and to rule in. A model so good that the two cross leaves no patient between them."""
    return [
        lambda rates: rates.sensitive(share),
        lambda rates: max(rates.sensitive(share), rates.specific(share)),
    ]


def which_cutoff(results: Results, settings: Settings) -> Panel:
    model, column = chosen_model(results, settings), results.pictured(chosen_column(results, settings))
    judge, share = Judge.of(results, model, column), float(settings["at_least"])
    results, typed = (
        judge.results,
        sorted(judge.sign * each for each in _typed(str(settings["cutoff"]), model)),
    )
    rule, aim = _rules(share)[str(settings["rule"])]
    main, low, high = cutoffs.found(results, model.key, column, [rule, *_ends(share)])
    caveats = [FROM_DEVELOPMENT if column == EXTERNAL.key else INSIDE_FOLDS]
    ends = (
        f"The groups were set for a sensitivity of at least {100 * share:g}% to rule out, and as high a "
        "specificity to rule in."
    )
    if typed:
        main, caveats = cutoffs.given(results, model.key, column, typed[0]), [GIVEN]
    if len(typed) == 2:
        low, high = main, cutoffs.given(results, model.key, column, typed[1])
        ends = "The cut-offs for ruling out and in were given, and not found by a rule."
    if math.isinf(main.value):
        raise Undefined(f"No cut-off of {model.label} reaches {aim}. Ask for less.")
    if results.columns[column].across_centres:
        caveats.append(THESE_CENTRES)
    groups = judge.three_groups(low, high, ends)
    placing = () if low.calls is low.as_if_given else (PLACED_IN_FOLDS,)
    groups = replace(groups, notes=(*placing, *groups.notes))
    exhibits = (
        judge.figure(main),
        replace(judge.accuracy(main), notes=tuple(caveats)),
        confusion_table(main.calls, judge.decisions.confusion(main.calls, cutoffs.CALLED)),
        groups,
        judge.table_of_cutoffs(),
    )
    if typed:
        methods = [Cited(f"A patient was called positive at {judge.positive(main.value)}.")]
    else:
        references = (YOUDEN_1950,) if rule is Rates.youden else ()
        methods = [Cited(f"A cut-off was chosen for {aim}.", references), Cited(caveats[0])]
    sentences = _for_paper(judge, main), _groups_for_paper(groups), *placing, *weighting_note(low.calls)
    passage = Passage(Section.DECISIONS, (*methods, Cited(ends)), sentences)
    return Panel(exhibits, _answer(judge, main, "" if typed else aim), passage=passage)


def _sensitivity_and_specificity(judge: Judge, calls: Sample) -> tuple[float, float]:
    found, missed, alarms, reassured = judge.decisions.confusion(calls, cutoffs.CALLED)
    if not (found + missed and alarms + reassured):
        raise Undefined("It needs patients both with and without the event.")
    return found / (found + missed), reassured / (alarms + reassured)


def _answer(judge: Judge, cutoff: Cutoff, aim: str) -> str:
    shares, own = (_sensitivity_and_specificity(judge, each) for each in (cutoff.calls, cutoff.as_if_given))
    opening = f"For {aim}, call" if aim else "You call"
    answer = f"{opening} a patient positive at {judge.positive(cutoff.value)}."
    if cutoff.as_if_given.p.all() or not cutoff.as_if_given.p.any():
        return f"{answer} That calls {'everyone' if cutoff.as_if_given.p.all() else 'nobody'} positive."
    that = "That" if cutoff.calls is cutoff.as_if_given else "In cross-validation, a cut-off chosen this way"
    answer = (
        f"{answer} {that} finds {shares[0]:.0%} of the patients who have the event, and rightly reassures "
        f"{shares[1]:.0%} of the others."
    )
    if max(abs(one - other) for one, other in zip(shares, own)) < UNSTEADY:
        return answer
    return (
        f"{answer} The rule is unsteady here: at just this cut-off the figures are {own[0]:.0%} and "
        f"{own[1]:.0%}, which choosing it has flattered."
    )


def _for_paper(judge: Judge, cutoff: Cutoff) -> str:
    figures = [
        f"{measure.name} {measure.text(found)}"
        for measure in judge.measures.values()
        if (found := judge.estimate(measure, cutoff)).value is not None
    ]
    at = f"at {judge.positive(cutoff.value)}"
    if cutoff.calls is not cutoff.as_if_given:
        at = f"the rule set the cut-off {at}. With the cut-off found afresh in each fold"
    return (
        f"{setting_of(judge.results, judge.column)}, {at}, "
        f"{name_of(judge.results, judge.model)} had {joined(figures)}."
    )


def _groups_for_paper(groups: Tabulation) -> str:
    each = [
        f"{risk.text} among the {patients.text} in the group “{name}”"
        for name, patients, _, risk, _ in groups.rows
        if isinstance(patients, Cell) and isinstance(risk, Cell) and risk.value is not None
    ]
    return f"The observed risk was {joined(each)}."


def _controls(results: Results) -> tuple[Control, ...]:
    return (
        validated_picker(results),
        *column_picker(results, apparent=False),
        Picker("rule", "Find it by", RULES, "youden"),
        Slider("at_least", "At least", SHARES, tuple(f"{share:.0%}" for share in SHARES), USUAL_SHARE),
        TextBox("cutoff", "Or type it", "15%, or 4 to 7"),
    )


CUTOFF = View(
    key="cut-off",
    topic=Topic.DECISIONS,
    title="Which cut-off?",
    how_to_read="Let a rule find the cut-off, or type your own. “At least” also sets who is ruled out and "
    "in.",
    panels=at_once(which_cutoff),
    controls=_controls,
    offered=lambda results: results.plan.outcome.decisions is not None,
    needs="A cut-off calls patients positive or negative, so it needs an event. Make the outcome yes or no, "
    "by cutting it at a value or by naming the levels that are the event.",
)
