"""What a command gives."""

from html import escape
from typing import Any

Row = dict[str, Any]

# The fields that are a result's main table, if it has several. The first that it has counts.
MAIN_TABLES = ["attempts", "sequences", "entailments", "basis", "languages", "models", "values", "strata", "tableaux"]
# The fields that have a number for each constraint, and their columns.
BY_CONSTRAINT = {"values": "value", "standard_errors": "standard_error"}


class RankleWarning(UserWarning):
    """A reason not to trust a result."""


class Result:
    """A command's result. Its attributes are the fields of the command's JSON.

    `print` shows what the command prints, and a notebook draws the same.
    """

    def __init__(self, fields: Row, text: str, html: str) -> None:
        self._fields, self._text, self._html = fields, text, html

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._fields:
            raise AttributeError(f"this result has no `{name}`; it has {', '.join(self._fields)}")
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return "".join(f"note: {note['text']}\n" for note in self.notes) + self._text.rstrip("\n")

    def _repr_html_(self) -> str:
        notes = "".join(f"<p><i>Note: {escape(note['text'])}</i></p>" for note in self.notes)
        return f"<div>{notes}{self._html}</div>"

    def to_dict(self) -> Row:
        """All the fields."""
        return dict(self._fields)

    def to_rows(self, field: str | None = None) -> list[Row]:
        """A field as a table, by default the main one.

        `values` and `strata` have a row for each constraint, `tableaux` one for each candidate, and `sequences` one
        for each token. Any other list has a row for each of its items, or for each item of a list inside them.
        """
        fields = self._fields
        lists = [name for name, value in fields.items() if isinstance(value, list) and name != "notes"]
        field = field or next((name for name in [*MAIN_TABLES, *lists] if name in lists), None)
        if field not in lists:
            raise ValueError(f"`{field}` is no table; this result has {', '.join(lists) or 'none'}")
        if field in BY_CONSTRAINT:
            columns = {"constraint": fields["constraints"]}
            columns |= {column: fields[name] for name, column in BY_CONSTRAINT.items() if fields.get(name)}
            return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        items = fields[field]
        if field == "strata":
            return [{"constraint": name, "stratum": at + 1} for at, names in enumerate(items) for name in names]
        if field == "sequences":
            return [row for at, sequence in enumerate(items) for row in self._tokens(at, sequence)]
        return [row for item in items for row in self._rows(item if isinstance(item, dict) else {field: item})]

    def to_frame(self, field: str | None = None) -> Any:
        """The table of `to_rows`, as a pandas data frame."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_frame needs pandas: `pip install pandas`, or use to_rows") from error
        return pandas.DataFrame(self.to_rows(field))

    def _rows(self, item: Row) -> list[Row]:
        row = {name: value for name, value in item.items() if name not in ("marks", "winners")}
        # A constraint or an input may have the name of another column.
        for name, headings in [("marks", "constraints"), ("winners", "inputs")]:
            for heading, value in zip(
                self._fields.get(headings, []) if name in item else [], item.get(name, []), strict=True
            ):
                row[f"{name}.{heading}" if heading in row else heading] = value
        for name, value in row.items():
            if isinstance(value, list) and value and isinstance(value[0], dict):
                outer = {key: cell for key, cell in row.items() if key != name}
                return [joined(outer, inner, name) for part in value for inner in self._rows(part)]
        return [row]

    def _tokens(self, number: int, sequence: Row) -> list[Row]:
        rows = [{"sequence": number, "token": at, "label": label} for at, label in enumerate(sequence["labels"])]
        for row, shares in zip(rows, sequence.get("marginals") or [], strict=False):
            row |= {f"p({label})": share for label, share in zip(self.labels, shares, strict=True)}
        return rows


def joined(outer: Row, inner: Row, prefix: str) -> Row:
    return outer | {f"{prefix}.{name}" if name in outer else name: cell for name, cell in inner.items()}
