"""The Gene Ontology and its annotations, before they meet the analysed genes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ontology:
    terms: list[tuple[str, str, str]]  # id, name and namespace of the terms in use, sorted
    edges: list[tuple[int, int]]  # parent and child, by is_a or part_of
    positions: dict[str, list[int]]  # the terms that a current, alternative or obsolete id stands for


@dataclass(frozen=True)
class GoFiles:
    ontology: Ontology
    ids: list[str | None]  # this and the next three have one entry for each annotated gene
    symbols: list[str]
    synonyms: list[str | None]  # separated by |
    terms: list[list[str]]  # the ids of the terms that the file states for it
    id_map: list[list[str | None]]  # a column for each kind of id; empty without a map
    annotations_name: str  # the files, for messages
    id_map_name: str | None
