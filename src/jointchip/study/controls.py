"""Which controls serve which libraries."""

import dataclasses
import re
from pathlib import Path

from jointchip.names import suggestion
from jointchip.study.model import Library


def listed(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.strip() for part in re.split("[,;]", cell) if part.strip()))


def data_of(library: Library) -> list[tuple[Path, tuple[str, ...]]]:
    """What each of its rows reads, however its path is written."""
    return [(Path(file).resolve(), library.columns) for file in library.files]


def _default_controls(chip: Library, of_line: list[Library]) -> tuple[str, ...]:
    """The line's controls of the same condition or of none or, failing those, all of them."""
    alike = [control for control in of_line if control.condition in (chip.condition, "")]
    return tuple(control.sample for control in alike or of_line)


def with_controls_linked(
    libraries: dict[str, Library], named: dict[str, str], problems: list[str]
) -> dict[str, Library]:
    """`named` has each sample's cell `control`."""
    own: dict[tuple[str, str], list[Library]] = {}
    for control in (library for library in libraries.values() if not library.antibody):
        own.setdefault((control.cell_line, control.assay), []).append(control)
    linked = {}
    for sample, library in libraries.items():
        names = (named[sample],) if named[sample] in libraries else listed(named[sample])
        wrong = [mistake for name in names if (mistake := _control_mistake(library, name, libraries))]
        problems += (f"{library.place}: {mistake}" for mistake in wrong)
        if library.antibody and (wrong or not names):
            names = _default_controls(library, own.get((library.cell_line, library.assay), []))
        linked[sample] = dataclasses.replace(library, controls=names if library.antibody else ())
    problems += (
        f"{library.place}: '{sample}' and its control '{name}' have the same file. Correct one of them."
        for sample, library in linked.items()
        for name in library.controls
        if set(data_of(library)) & set(data_of(linked[name]))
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
