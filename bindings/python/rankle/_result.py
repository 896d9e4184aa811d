"""What a command gives."""

import json
from html import escape
from typing import Any, Self

from ._native import Reply

Row = dict[str, Any]

# The default field of `to_rows` is the first of these that the result has.
MAIN_TABLES = ["attempts", "sequences", "entailments", "basis", "languages", "models", "values", "strata", "tableaux"]
# Maps each field that has a number for each constraint to its column's name in `to_rows`.
BY_CONSTRAINT = {"values": "value", "standard_errors": "standard_error"}

# Maps a field to the nested list that `to_rows` expands: `tableaux` gets a row for each of its `candidates`.
INNER_ROWS = {
    "tableaux": "candidates",
    "attempts": "phones",
    "speakers": "sounds",
    "random_effects": "members",
    "required": "proof",
}
# Maps a list to the field that names its items: `marks` becomes a column for each of `constraints`.
SPREAD = {"marks": "constraints", "values": "constraints", "deviations": "constraints", "winners": "inputs"}
# The options that can take a result in place of a file.
INPUTS = ["file", "model", "pack", "grammar", "rules", "features"]


class RankleWarning(UserWarning):
    """A reason not to trust a result."""


class StoredReply:
    """All that a `Reply` can give, in a form that can be pickled."""

    def __init__(self, reply: Reply) -> None:
        self.fields = {name: reply.field(name) for name in reply.field_names()}
        self.inputs = {option: reply.as_input(option) for option in INPUTS}
        self.drawn = reply.text(), reply.html()

    def field_names(self) -> list[str]:
        return list(self.fields)

    def field(self, name: str) -> str | None:
        return self.fields.get(name)

    def text(self) -> str:
        return self.drawn[0]

    def html(self) -> str:
        return self.drawn[1]

    def as_input(self, option: str) -> bytes | None:
        return self.inputs.get(option)


class Result:
    """A command's result. Its attributes are the fields of the command's JSON, each converted when it is first used.

    `print` shows what the command prints, and a notebook draws the same.
    """

    def __init__(self, reply: Reply | StoredReply) -> None:
        self._reply = reply

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if (text := self._reply.field(name)) is None:
            raise AttributeError(f"this result has no `{name}`; it has {', '.join(self._reply.field_names())}")
        return self.__dict__.setdefault(name, json.loads(text))

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *self._reply.field_names()})

    def __reduce__(self) -> tuple[type[Self], tuple[StoredReply]]:
        return type(self), (StoredReply(self._reply) if isinstance(self._reply, Reply) else self._reply,)

    def __repr__(self) -> str:
        return "".join(f"note: {note['text']}\n" for note in self.notes) + self._reply.text().rstrip("\n")

    def _repr_html_(self) -> str:
        notes = "".join(f"<p><i>Note: {escape(note['text'])}</i></p>" for note in self.notes)
        return f"<div>{notes}{self._reply.html()}</div>"

    def _as_input(self, option: str) -> bytes:
        if (content := self._reply.as_input(option)) is None:
            raise TypeError(f"this result holds nothing that `{option}` takes")
        return content

    def to_dict(self) -> Row:
        """All the fields."""
        return {name: getattr(self, name) for name in self._reply.field_names()}

    def to_rows(self, field: str | None = None) -> list[Row]:
        """A field as a table, by default the main one.

        `values` and `strata` have a row for each constraint, `tableaux` one for each candidate, `attempts` one for
        each phone, and `sequences` one for each token. Any other list has a row for each of its items.
        """
        names = [name for name in self._reply.field_names() if name != "notes"]
        tables = (name for name in [*MAIN_TABLES, *names] if name in names and isinstance(getattr(self, name), list))
        field = field or next(tables, None)
        if field not in names or not isinstance(items := getattr(self, field), list):
            lists = [name for name in names if isinstance(getattr(self, name), list)]
            raise ValueError(f"`{field}` is no table; this result has {', '.join(lists) or 'none'}")
        if field in BY_CONSTRAINT:
            columns = {"constraint": self.constraints}
            columns |= {column: own for name, column in BY_CONSTRAINT.items() if (own := getattr(self, name, None))}
            return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        if field == "strata":
            return [{"constraint": name, "stratum": at + 1} for at, names in enumerate(items) for name in names]
        if field == "sequences":
            return [row for at, sequence in enumerate(items) for row in self._tokens(at, sequence)]
        rows = [self._spread(item) if isinstance(item, dict) else {field: item} for item in items]
        inner = INNER_ROWS.get(field, "")
        if not any(inner in row for row in rows):
            return rows
        return [joined(row, self._spread(part), inner) for row in rows for part in row.pop(inner) or [{}]]

    def to_frame(self, field: str | None = None) -> Any:
        """The table of `to_rows`, as a pandas data frame."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_frame needs pandas: `pip install pandas`, or use to_rows") from error
        return pandas.DataFrame(self.to_rows(field))

    def _spread(self, item: Row) -> Row:
        """Flattens `item`: each list named in `SPREAD` becomes one column per element, and `basis` becomes text."""
        row = dict(item)
        for name in [name for name in SPREAD if name in item]:
            # A model of `compare` has constraints of its own.
            headings = row.pop(SPREAD[name], None) or getattr(self, SPREAD[name], [])
            # Skip a phonotactic test form: its `marks` are constraint indices, not one count per constraint.
            if "form" not in item and len(item[name] or []) == len(headings):
                for heading, value in zip(headings, row.pop(name), strict=True):
                    # A constraint or an input may have the name of another column.
                    row[f"{name}.{heading}" if heading in row else heading] = value
        if row.get("basis"):
            row["basis"] = "; ".join(
                f"{' or '.join(own['above'])} >> {', '.join(own['below'])}" for own in row["basis"]
            )
        return row

    def _tokens(self, number: int, sequence: Row) -> list[Row]:
        rows = [{"sequence": number, "token": at, "label": label} for at, label in enumerate(sequence["labels"])]
        for row, shares in zip(rows, sequence.get("marginals") or [], strict=False):
            row |= {f"p({label})": share for label, share in zip(self.labels, shares, strict=True)}
        return rows


def joined(outer: Row, inner: Row, prefix: str) -> Row:
    return outer | {f"{prefix}.{name}" if name in outer else name: cell for name, cell in inner.items()}
