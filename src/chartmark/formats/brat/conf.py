"""brat's annotation.conf, read as a schema and written from one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Final, NamedTuple
from weakref import WeakKeyDictionary

from chartmark.core import AttributeType, EntityType, InputError, LossReport, RelationType, Schema
from chartmark.formats.brat.names import Names, original_names
from chartmark.formats.common.options import ReadOptions
from chartmark.formats.common.source import Source, SourceFile, open_source

CONF_NAME: Final = "annotation.conf"

_NOT_RELATIONS: Final = ("<OVERLAP>", "ENTITY-NESTING")
_MACRO: Final = re.compile(r"(<[^<>\s]+>)\s*=\s*(.*)")


class Conf(NamedTuple):
    """What reading annotations needs of a configuration."""

    symmetric: frozenset[str]
    originals: dict[str, str]
    """The names that were respelled for brat, as they were."""


_CONFS: Final[WeakKeyDictionary[Source, dict[str, Conf]]] = WeakKeyDictionary()


class _Entry(NamedTuple):
    line: int
    name: str
    arguments: list[tuple[str, list[str]]]

    def choices(self, role: str) -> list[str]:
        return [name for key, names in self.arguments if key == role for name in names]

    @property
    def symmetric(self) -> bool:
        return any("symmetric" in kind.split("-") for kind in self.choices("<REL-TYPE>"))


def read_annotation_conf(path: Path, options: ReadOptions | None = None) -> Schema:
    """The schema that a brat configuration declares. Event types become entity labels."""
    with open_source(Path(path), options or ReadOptions(), LossReport()) as source:
        if not source.named:
            raise InputError(path, None, "This is not a file", f"Name the {CONF_NAME} itself")
        return _schema(source.file(source.named))


def read_schema(source: Path, options: ReadOptions | None = None) -> Schema | None:
    """The schema in a brat source's outermost annotation.conf; None if it has no single one."""
    with open_source(Path(source), options or ReadOptions(), LossReport()) as opened:
        files = map(opened.file, opened.paths())
        folders = {f.folder for f in files if not opened.named or f.suffix in (".ann", ".txt")}
        confs = [conf for folder in folders if (conf := opened.find(folder, CONF_NAME))]
        depth = min((conf.path.count("/") for conf in confs), default=0)
        schemas = {_schema(conf) for conf in confs if conf.path.count("/") == depth}
    return schemas.pop() if len(schemas) == 1 else None


def conf_for(file: SourceFile) -> Conf:
    """From the nearest annotation.conf in the file's source."""
    known = _CONFS.setdefault(file.source, {})
    if file.folder not in known:
        parts = file.folder.split("/")[:-1]
        folders = ("".join(f"{p}/" for p in parts[:n]) for n in range(len(parts), -1, -1))
        conf = next(filter(None, (file.source.find(f, CONF_NAME) for f in folders)), None)
        entries = _sections(conf)["relations"] if conf else []
        symmetric = frozenset(entry.name for entry in entries if entry.symmetric)
        known[file.folder] = Conf(symmetric, _originals(conf) if conf else {})
    return known[file.folder]


def _originals(file: SourceFile) -> dict[str, str]:
    return original_names(line for _, line in file.lines())


def _sections(file: SourceFile) -> dict[str, list[_Entry]]:
    sections: dict[str, list[_Entry]] = defaultdict(list)
    macros: dict[str, list[str]] = {}
    section, originals = "", _originals(file)

    def expand(names: str) -> list[str]:
        listed = (originals.get(name, name) for name in map(str.strip, names.split("|")))
        return list(dict.fromkeys(x for name in listed if name for x in macros.get(name, [name])))

    for number, raw in file.lines():
        line = raw.strip()
        if not line.strip("-") or line.startswith(("#", "!")):  # "!" only groups other types.
            continue
        if line.startswith("[") and line.endswith("]"):
            section = line[1:-1].strip().lower()
        elif macro := _MACRO.fullmatch(line):
            macros[macro[1]] = expand(macro[2])
        else:
            name, *rest = line.split(None, 1)
            pairs = (part.partition(":") for part in "".join(rest).split(",") if part.strip())
            arguments = [(role.strip(), expand(names)) for role, _, names in pairs]
            sections[section].append(_Entry(number, originals.get(name, name), arguments))
    return sections


def _schema(file: SourceFile) -> Schema:
    sections = _sections(file)
    entities = [entry.name for entry in sections["entities"] + sections["spans"]]
    events = [entry.name for entry in sections["events"]]
    labels = list(dict.fromkeys(entities + events))
    if not labels:
        raise file.error(None, "It declares no labels", "List them, one a line, under [entities]")
    # Real configurations name labels that they no longer declare; those match nothing.
    groups = {label: [label] for label in labels}
    groups |= {"<ENTITY>": entities, "<EVENT>": events, "<ANY>": labels}
    return Schema(
        tuple(map(EntityType, labels)),
        tuple(_relations(sections["relations"], groups, file)),
        tuple(_attributes(sections["attributes"], groups)),
    )


def _labels(names: list[str], groups: dict[str, list[str]]) -> list[str]:
    return [label for name in names for label in groups.get(name, [])]


def _relations(
    entries: list[_Entry], groups: dict[str, list[str]], file: SourceFile
) -> Iterator[RelationType]:
    pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for entry in entries:
        if entry.name in _NOT_RELATIONS:
            continue
        roles = [argument for argument in entry.arguments if not argument[0].startswith("<")]
        if len(roles) != 2:
            remedy = "Write Name Arg1:Label, Arg2:Label"
            raise file.error(entry.line, "A relation needs two arguments", remedy)
        if roles[0][0] == "Arg2":
            roles.reverse()
        pairs[entry.name] += product(_labels(roles[0][1], groups), _labels(roles[1][1], groups))
    symmetric = {entry.name for entry in entries if entry.symmetric}
    for name, allowed in pairs.items():
        yield RelationType(name, tuple(dict.fromkeys(allowed)), name in symmetric)


def _attributes(entries: list[_Entry], groups: dict[str, list[str]]) -> Iterator[AttributeType]:
    labels: dict[str, list[str]] = defaultdict(list)
    values: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        labels[entry.name] += _labels(entry.choices("Arg") or ["<ANY>"], groups)
        values[entry.name] += entry.choices("Value")
    for name, owners in labels.items():
        if owners:  # With none left it would apply to every label.
            named = () if set(owners) == set(groups["<ANY>"]) else tuple(dict.fromkeys(owners))
            yield AttributeType(name, named, tuple(dict.fromkeys(values[name])))


def names_for(schema: Schema) -> Names:
    values = (value for attribute in schema.attributes for value in attribute.values)
    return Names((*schema.entity_labels, *schema.relation_labels, *schema.attribute_names, *values))


def conf_text(schema: Schema, spell: Names) -> str:
    """An annotation.conf that declares the schema, and lets any entities overlap."""
    lines = ["[entities]", *map(spell, schema.entity_labels), "", "[relations]"]
    lines.append("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")
    for relation in schema.relations:
        tails: dict[str, list[str]] = defaultdict(list)
        for head, tail in relation.arguments:
            tails[spell(head)].append(spell(tail))
        kind = ", <REL-TYPE>:symmetric" if relation.symmetric else ""
        for head, names in tails.items():
            lines.append(f"{spell(relation.name)}\tArg1:{head}, Arg2:{'|'.join(names)}{kind}")
    lines += ["", "[events]", "", "[attributes]"]
    for attribute in schema.attributes:
        owners = "|".join(map(spell, attribute.labels)) or "<ENTITY>"
        values = "|".join(map(spell, attribute.values))
        lines.append(f"{spell(attribute.name)}\tArg:{owners}{values and ', Value:' + values}")
    return "\n".join([*spell.comments(), *lines]) + "\n"
