"""Stops a target that the study's inputs do not allow, which would else succeed without doing anything."""

from jointchip.errors import InputError


def refuse_target(target: str, needs: str) -> None:
    raise InputError(f"The target '{target}' needs {needs}. Add that, or choose another target.")
