"""From the sheet's rows to libraries, each with its controls."""

import dataclasses
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from jointchip.io.sheet import read_sheet
from jointchip.io.tables import Source
from jointchip.limits import MAX_NAME_BYTES
from jointchip.names import folder_name, suggestion
from jointchip.study import schema
from jointchip.study.model import Library

_CONTROL_ANTIBODIES = ("", "input", "igg")
_RESERVED_SAMPLES = ("gene_id", "gene_name", "length", "gc", "chrom")
_ARRAY_FILE = re.compile(r"\.(bedgraph|bdg|bg|tsv|csv|txt|tab)(\.(gz|bz2|xz))?$", re.IGNORECASE)
_READS_FILE = re.compile(r"\.(bam|cram|sam|sam\.gz)$", re.IGNORECASE)


def read_libraries(sheet: Source, problems: list[str]) -> dict[str, Library]:
    """The sheet's libraries by sample. Mistakes are added to `problems`."""
    row_schema = schema.load_schema("samples")
    libraries: dict[str, Library] = {}
    named_controls = {}
    for place, cells in read_sheet(sheet, list(row_schema["properties"])).items():
        row = schema.tidied(cells, row_schema)
        problems += (
            f"{place}: {mistake}" for mistake in (*schema.mistakes(row, row_schema), *_row_mistakes(row))
        )
        if (sample := row.get("sample")) in libraries:
            problems.append(f"{place}: sample '{sample}' is also in {libraries[sample].place}. Rename one.")
        elif sample:
            libraries[sample] = _library(row, place)
            named_controls[sample] = row.get("control", "")
    for column in ("sample", "cell_line", "antibody"):
        problems += _shared_folders(libraries.values(), column)
    problems += _repeated_files(libraries.values())
    return _with_controls(libraries, named_controls, problems)


def _listed(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.strip() for part in re.split("[,;]", cell) if part.strip()))


def _is_control(row: dict[str, str]) -> bool:
    return row.get("antibody", "").casefold() in _CONTROL_ANTIBODIES


def _library(row: dict[str, str], place: str) -> Library:
    file = row.get("file", "")
    usual_assay = "array" if _ARRAY_FILE.search(file) else "seq"
    return Library(
        sample=row["sample"],
        cell_line=row.get("cell_line", ""),
        antibody="" if _is_control(row) else row["antibody"],
        file=str(Path(file).expanduser()) if file.startswith("~/") else file,
        assay=row["assay"] if row.get("assay") in ("seq", "array") else usual_assay,
        columns=_listed(row.get("columns", "")),
        controls=(),
        place=place,
    )


def _row_mistakes(row: dict[str, str]) -> Iterator[str]:
    if "cell_line" not in row and not _is_control(row):
        yield "'cell_line' is empty. Fill it in."
    for column in ("sample", "cell_line", "antibody"):
        name = row.get(column, "")
        if name == "." or name.startswith(("/", "\\")) or ".." in re.split(r"[/\\]", name):
            yield f"{column} '{name}' would lead out of the results folder. Rename it."
        elif not name.isprintable():
            yield f"{column} {name!r} holds a tab, a line break or an invisible character. Remove that."
        elif len(name.encode()) > MAX_NAME_BYTES:
            yield f"{column} is longer than {MAX_NAME_BYTES} bytes. Shorten it."
    if row.get("sample", "").casefold() in _RESERVED_SAMPLES:
        yield f"sample '{row['sample']}' is the name of another column of the count table. Rename it."
    file = row.get("file", "")
    if file and "assay" not in row and not (_ARRAY_FILE.search(file) or _READS_FILE.search(file)):
        yield f"the name '{file}' does not tell its assay. Give aligned reads or probes, and set 'assay' to seq or array."


def _shared_folders(libraries: Iterable[Library], column: str) -> Iterator[str]:
    first: dict[str, str] = {}
    for name, library in {getattr(library, column): library for library in libraries}.items():
        # Some file systems ignore case.
        if (other := first.setdefault(folder_name(name).casefold(), name)) != name:
            yield (
                f"{library.place}: {column} '{name}' and '{other}' would share a file name. "
                "Spell them alike if they are the same, or else more differently."
            )


def _data(library: Library) -> tuple[Path, tuple[str, ...]]:
    return Path(library.file).resolve(), library.columns


def _repeated_files(libraries: Iterable[Library]) -> Iterator[str]:
    first: dict[tuple[object, ...], Library] = {}
    for library in (library for library in libraries if library.file):
        use = (*_data(library), library.cell_line, library.antibody)
        if (other := first.setdefault(use, library)) is not library:
            yield f"{library.place}: '{other.sample}' has the same file, which would count twice. Remove one row."


def _with_controls(
    libraries: dict[str, Library], named: dict[str, str], problems: list[str]
) -> dict[str, Library]:
    own: dict[tuple[str, str], list[str]] = {}
    for control in (library for library in libraries.values() if not library.antibody):
        own.setdefault((control.cell_line, control.assay), []).append(control.sample)
    linked = {}
    for sample, library in libraries.items():
        names = (named[sample],) if named[sample] in libraries else _listed(named[sample])
        wrong = [mistake for name in names if (mistake := _control_mistake(library, name, libraries))]
        problems += (f"{library.place}: {mistake}" for mistake in wrong)
        if library.antibody and (wrong or not names):
            names = tuple(own.get((library.cell_line, library.assay), ()))
        linked[sample] = dataclasses.replace(library, controls=names if library.antibody else ())
    problems += (
        f"{library.place}: '{sample}' and its control '{name}' have the same file. Correct one of them."
        for sample, library in linked.items()
        for name in library.controls
        if library.file and _data(library) == _data(linked[name])
    )
    used = {name for library in linked.values() for name in library.controls}
    problems += (
        f"{library.place}: no row uses the control '{sample}'. Name it in a row's 'control', give it that "
        "row's cell line or its own antibody, or remove it."
        for sample, library in linked.items()
        if not library.antibody and sample not in used
    )
    return linked


def _control_mistake(library: Library, name: str, libraries: dict[str, Library]) -> str:
    if name not in libraries:
        return f"control '{name}' is no sample of this sheet." + (
            suggestion(name, libraries) or " Add it or empty the cell."
        )
    if name == library.sample:
        return f"'{name}' is its own control. Name another sample or empty the cell."
    if not library.antibody:
        return f"'{library.sample}' is a control, yet has one. Fill in its antibody or empty 'control'."
    if libraries[name].antibody:
        return f"control '{name}' has the antibody {libraries[name].antibody}. A control's is empty, input or IgG."
    if libraries[name].assay != library.assay:
        return f"control '{name}' is of another assay. Name a control of the assay '{library.assay}'."
    return ""
