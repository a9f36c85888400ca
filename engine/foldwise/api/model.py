"""A final model, as the API hands it over."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from foldwise.api.sources import Source, files_among, table_of
from foldwise.project import external_validation, final
from foldwise.project.predicting import predict_table

if TYPE_CHECKING:
    from foldwise.api.comparison import Comparison

Answers = Mapping[str, str] | None


@dataclass(frozen=True, eq=False)
class Model:
    """Wherever a file raises Unanswered, `answers` settles it."""

    final: final.FinalModel
    inputs: tuple[Path, ...] = ()

    def predict(self, data: Source, answers: Answers = None, out: str | Path | None = None) -> pd.DataFrame:
        """One row for each of `data`'s, with its caution. `out` also gets the patients' own columns."""
        found = predict_table(self.final, table_of(data), answers or {})
        if out is not None:
            from foldwise.reporting.predictions import write_predictions

            write_predictions(Path(out), found, (*self.inputs, *files_among(data)))
        index = data.index if isinstance(data, pd.DataFrame) and len(data) == len(found.values) else None
        frame = pd.DataFrame(found.values, index, list(found.names)).assign(Caution=found.cautions)
        frame.attrs["notices"] = found.notices
        return frame

    def save(self, path: str | Path) -> None:
        """Without the patient table; `final.privacy` says whether the model itself holds patient values."""
        final.save_model(Path(path), self.final, self.inputs)

    def validate(self, data: Source, answers: Answers = None, prevalence: float | None = None) -> Comparison:
        from foldwise.api.comparison import Comparison

        results = external_validation.validate(self.final, table_of(data), answers or {}, prevalence)
        return Comparison(results, inputs=(*self.inputs, *files_among(data)))

    def recalibrate(self, data: Source, answers: Answers = None, prevalence: float | None = None) -> Model:
        validation = self.validate(data, answers, prevalence)
        return Model(external_validation.recalibrate(self.final, validation.results), validation.inputs)


def open_model(path: str | Path) -> Model:
    return Model(final.open_model(Path(path)))
