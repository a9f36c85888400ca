"""The calculator as one web page that needs no other file and no network."""

import math
from typing import Any

from foldwise.formulas.tree import Name, Node, Number
from foldwise.reporting.calculator.description import Calculator
from foldwise.reporting.web import rendered


def as_page(calculator: Calculator) -> bytes:
    model = {
        "fields": [
            {
                "name": field.name,
                "title": field.title,
                "valid": [_number(end) for end in field.valid],
                "codes": field.codes,
                "refusal": field.refusal,
            }
            for field in calculator.fields
        ],
        "steps": [[step.name, _plain(step.formula)] for step in calculator.steps],
        "known": calculator.known,
        "results": [vars(result) for result in calculator.results],
        "spans": [vars(span) | {"text": span.text} for span in calculator.spans],
    }
    spans = {span.name: span for span in calculator.spans}
    return rendered("calculator.html", calculator=calculator, model=model, spans=spans)


def _plain(node: Node) -> Any:
    """A number, a name, or a list of an operation and its arguments."""
    if isinstance(node, Number):
        return _number(node.value)
    if isinstance(node, Name):
        return node.name
    return [node.operation, *map(_plain, node.arguments)]


def _number(value: float) -> Any:
    """JSON has no gap or infinity, so the script is given a division by zero to make one."""
    return value if math.isfinite(value) else ["/ 0", 0 if math.isnan(value) else math.copysign(1, value)]
