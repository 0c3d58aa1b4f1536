"""How a validation's result prints."""

from abc import ABC, abstractmethod

import pandas as pd

from selector.models.printing import captioned


class Report(ABC):
    @abstractmethod
    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        """The finding, then any notes; and a table."""

    def __repr__(self) -> str:
        (finding, *notes), table = self._summary()
        return "\n".join([finding, table.to_string(na_rep="", float_format="{:.4f}".format, max_rows=60), *notes])

    def _repr_html_(self) -> str:
        return captioned(*self._summary())
