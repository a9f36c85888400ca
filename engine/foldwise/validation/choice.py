"""Which model "Best of these" takes in each split. The choice never sees that split's test patients."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from foldwise.measures.score import Reason, Undefined
from foldwise.validation.folds import Fold
from foldwise.validation.plan import Plan
from foldwise.validation.splits import SplitRole

Rule = Callable[[Plan, Sequence[Fold]], Fold]  # picks among the candidates' folds of one split


def least_inner_loss(plan: Plan, rivals: Sequence[Fold]) -> Fold:
    return min(rivals, key=lambda fold: (bool(fold.failure), fold.inner_loss is None, fold.inner_loss or 0))


def best_by_split(plan: Plan, folds: Sequence[Fold], rule: Rule = least_inner_loss) -> dict[int, str]:
    """For the splits in which the choice can be made so far."""
    if plan.has_selection_set:
        selected = _best_on_selection_set(plan, folds)
        return {fold.split: fold.model for fold in folds if fold.model == selected}
    candidates = {model.key for model in plan.candidates}
    by_split = defaultdict(list)
    for fold in folds:
        if fold.model in candidates and plan.splits[fold.split].role is not SplitRole.LEARNING:
            by_split[fold.split].append(fold)
    return {
        split: rule(plan, rivals).model
        for split, rivals in by_split.items()
        if len(rivals) == len(candidates)
    }


def _best_on_selection_set(plan: Plan, folds: Sequence[Fold]) -> str | None:
    losses = {}
    for model in plan.candidates:
        evidence = plan.evidence(model, [fold for fold in folds if fold.model == model.key])
        try:
            losses[model.key] = plan.outcome.loss.score(evidence.held_out(SplitRole.SELECTION)).value
        except Undefined as undefined:
            if undefined.reason is Reason.NOT_YET:
                return None
    return min(losses, key=losses.__getitem__, default=None)
