"""A DataFrame that shows, under its numbers, the dates that they cover and their units."""

from html import escape
from typing import Any

import pandas as pd

_MIXED = "These tables do not cover the same dates, so their numbers cannot be compared."


class Captioned(pd.DataFrame):
    """A DataFrame with lines of text in `attrs["dates"]` and `attrs["units"]`."""

    @property
    def _constructor(self) -> type["Captioned"]:
        return Captioned

    @property
    def caption(self) -> str:
        """The dates and the units, as they are shown."""
        dates = self.attrs.get("dates", [])
        return "\n".join([_MIXED] * (len(dates) > 1) + dates + self.attrs.get("units", []))

    def __finalize__(self, other: Any, method: str | None = None, **options: Any) -> "Captioned":
        """Keep every caption through `pd.concat`, which would drop those that differ."""
        super().__finalize__(other, method, **options)
        if method == "concat":
            for key in ("dates", "units"):
                lines = (line for table in other.objs for line in table.attrs.get(key, []))
                self.attrs[key] = list(dict.fromkeys(lines))
        return self

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n\n{self.caption}".rstrip()

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_()
        caption = escape(self.caption).replace("\n", "<br>")
        return table and f"{table}\n<p><small>{caption}</small></p>"


def captioned(table: pd.DataFrame, dates: str, *units: str) -> Captioned:
    """Return the table with a sentence on its dates, and some on its units."""
    result = Captioned(table)
    result.attrs = {"dates": [dates], "units": list(units)}
    return result
