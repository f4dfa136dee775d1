"""Which column holds a note's text, id, patient and date."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from chartmark.core import UsageError
from chartmark.formats.note_tables.names import KNOWN, RANKS, TEXT, may_hold
from chartmark.formats.read_options import ReadOptions
from chartmark.tabular import Table, plain_name

OWN_COLUMNS: Final = ("id", "patient", "date", "split", "text")
"""How the tables that we write begin. A note's other fields follow."""
META: Final = "meta."
"""Marks another field whose name would be recognised as one of those."""
_ROLES: Final = ("text", "id", "patient", "date", "line", "split")


@dataclass(slots=True)
class Roles:
    """The name of the column for each role that has one."""

    columns: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, UsageError] = field(default_factory=dict)

    def certain(self) -> dict[str, str]:
        if self.doubts:
            raise UsageError("\n".join(map(str, self.doubts.values())))
        return self.columns


def named_columns(options: ReadOptions) -> dict[str, str]:
    names = {role: getattr(options, f"{role}_column", None) for role in _ROLES}
    return {role: name for role, name in names.items() if name is not None}


def expected_names(options: ReadOptions) -> list[str]:
    """Names by which the header is told from a title."""
    return [*KNOWN, *(name for name in named_columns(options).values() if name != "none")]


def is_own(columns: Sequence[str]) -> bool:
    return tuple(columns[: len(OWN_COLUMNS)]) == OWN_COLUMNS


def text_rank(columns: Sequence[str], options: ReadOptions) -> int | None:
    """How surely a table holds notes: 0 is surest, and None is not at all."""
    ranks = TEXT if options.text_column is None else ({plain_name(options.text_column)},)
    names = set(map(plain_name, columns))
    return next((rank for rank, known in enumerate(ranks) if names & known), None)


def find_roles(table: Table, options: ReadOptions) -> Roles:
    """Named columns first, so that none of them is recognised as something else."""
    roles, named = Roles(), named_columns(options)
    for role in [*named, *(role for role in RANKS if role not in named)]:
        try:
            if role in named:
                place = _named(table, role, named[role], roles)
            else:
                place = _recognised(table, role, roles)
        except UsageError as doubt:
            roles.doubts[role] = doubt
        else:
            if place is not None:
                roles.columns[role] = table.columns[place]
    if "line" in roles.columns and "id" not in roles.columns | roles.doubts:
        roles.doubts["id"] = table.doubt("needs note ids to join its lines by", "--id-column")
    return roles


def _named(table: Table, role: str, name: str, roles: Roles) -> int | None:
    if name.lower() == "none" and role != "text":
        return None
    place = table.column(name, f"--{role}-column")
    for other, column in roles.columns.items():
        # With one note for each patient, one column may well identify both.
        if column == table.columns[place] and {role, other} != {"id", "patient"}:
            fault = f"cannot have {column!r} as both its {other} and its {role}"
            raise table.doubt(fault, f"--{role}-column")
    return place


def _recognised(table: Table, role: str, roles: Roles) -> int | None:
    option = f"--{role}-column"
    # A patient column stays one when it is named as the id too.
    taken = {name for other, name in roles.columns.items() if (role, other) != ("patient", "id")}
    free = replace(table, columns=tuple("" if c in taken else c for c in table.columns))
    place = free.recognise(RANKS[role], option)
    if place is None and role == "text":
        raise table.doubt("has no obvious column of note text", option)
    if place is None:
        for column in free.columns:
            if may_hold(role, column) or (role == "patient" and _second_id(column, roles)):
                doubt = free.doubt(f"may have the {role} in {column[:40]!r}", option)
                raise UsageError(f"{str(doubt).removesuffix('.')}, or none.")
    return place


def _second_id(column: str, roles: Roles) -> bool:
    """Beside a note_id, a bare id is likely to be the patient's."""
    return plain_name(column) == "id" and roles.columns.get("id", column) != column
