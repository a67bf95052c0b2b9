"""The Gene Ontology, from an OBO file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from jointchip.data.go import Ontology
from jointchip.errors import InputError
from jointchip.io.text import blocks

_CHECKED_CHARACTERS = 2**20
_LINE = re.compile(
    r"\n[ \t]*(\[|(?:id|name|namespace|default-namespace|alt_id|is_a|relationship|is_obsolete|replaced_by):)(.*)"
)
# A value ends at an unescaped "!" or at modifiers such as {source="x"}.
_AFTER_VALUE = re.compile(r"(\s\{[^{}]*=[^{}]*\}\s*)?((?<!\\)!.*)?$")
_ESCAPED_SPACES = "Wnt"


def check_ontology(path: str | Path) -> None:
    """Refuses a file that does not start like OBO."""
    if not re.search(r"(?m)^\s*\[Term\]", next(blocks(path, _CHECKED_CHARACTERS), "")):
        raise InputError(
            f"{path}: no [Term] entry, so this is not an ontology in OBO format. "
            "Set go.ontology to a file such as go-basic.obo, not OWL or JSON."
        )


def _stanzas(path: str | Path) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Each stanza's kind and its values by tag. The header comes first."""
    kind = "header"
    tags: dict[str, list[str]] = defaultdict(list)
    for block in blocks(path):
        for tag, value in _LINE.findall("\n" + block):
            if tag == "[":
                yield kind, tags
                kind, tags = value.partition("]")[0], defaultdict(list)
            elif value.strip():
                tags[tag[:-1]].append(value)
    yield kind, tags


def _words(value: str) -> list[str]:
    return value.partition("!")[0].partition("{")[0].split()


def _ids(values: list[str]) -> list[str]:
    return [word for value in values for word in _words(value)[:1]]


def _name(value: str) -> str:
    if "!" in value or "{" in value:
        value = _AFTER_VALUE.sub("", value.rstrip())
    return re.sub(r"\\(.)", lambda found: " " if found[1] in _ESCAPED_SPACES else found[1], value.strip())


def read_ontology(path: str | Path) -> Ontology:
    check_ontology(path)
    labels: dict[str, tuple[str, str]] = {}
    parents: list[tuple[str, str]] = []
    successors: dict[str, list[str]] = defaultdict(list)
    stanzas: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    default_namespace = []
    for kind, tags in _stanzas(path):
        if kind == "header":
            default_namespace = _ids(tags["default-namespace"])
        if kind != "Term":
            continue
        if not (ids := _ids(tags["id"])):
            raise InputError(
                f"{path}: the [Term] after {len(stanzas):,} others has no id. Download the file again."
            )
        for tag, values in tags.items():  # stanzas of one id describe one term
            stanzas[ids[0]][tag] += values
    for term, tags in stanzas.items():
        for other in _ids(tags["alt_id"]):
            successors[other].append(term)
        if _ids(tags["is_obsolete"]) == ["true"]:
            successors[term] += _ids(tags["replaced_by"])
            continue
        labels[term] = _name([*tags["name"], term][0]), [*_ids(tags["namespace"]), *default_namespace, ""][0]
        wholes = [words[-1] for words in map(_words, tags["relationship"]) if words[:1] == ["part_of"]]
        parents += [(parent, term) for parent in _ids(tags["is_a"]) + wholes]

    terms = sorted((term, *label) for term, label in labels.items())
    current = {term[0]: position for position, term in enumerate(terms)}
    positions = {term: [position] for term, position in current.items()}
    for old in successors.keys() - current.keys():
        reached = [old]
        for term in reached:  # a replacement may itself have been replaced
            if term not in current:
                reached += [new for new in successors.get(term, []) if new not in reached]
        positions[old] = [current[term] for term in reached if term in current]
    edges = [(above, current[child]) for parent, child in parents for above in positions.get(parent, [])]
    return Ontology(terms, edges, positions)
