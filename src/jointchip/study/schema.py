"""Checks against the schemas in config/schemas, with messages in plain words."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator

from jointchip.locations import WORKFLOW
from jointchip.names import suggestion

_TYPE_NAMES = {
    "object": "a section of `key: value` lines",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}
_BOUNDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "above",
    "exclusiveMaximum": "below",
}


@cache
def load_schema(name: str) -> dict[str, Any]:
    return yaml.safe_load((WORKFLOW / "config" / "schemas" / f"{name}.schema.yaml").read_text())


def repeated_keys(path: str | Path) -> Iterator[str]:
    """Keys that a config file gives twice. YAML would keep the last and silently drop the other."""

    def within(node: yaml.Node | None) -> Iterator[str]:
        first: dict[str, int] = {}
        for name, value in node.value if isinstance(node, yaml.MappingNode) else ():
            line = name.start_mark.line + 1
            if name.value in first:
                yield f"{path}, line {line}: '{name.value}' is also on line {first[name.value]}. Merge the two."
            first[name.value] = line
            yield from within(value)

    with suppress(yaml.YAMLError):  # Snakemake also reads JSON, whose tabs are no YAML
        yield from within(yaml.compose(Path(path).read_bytes(), yaml.SafeLoader))


def tidied(value: Any, schema: Mapping[str, Any]) -> Any:
    """`value` as it was meant: an empty key is absent, one item is a list of one, and `1e-2` is a number."""
    kind = schema.get("type")
    if kind == "object" and isinstance(value, Mapping):
        properties, other = schema.get("properties", {}), schema.get("additionalProperties") or {}
        given = ((str(name).strip(), item) for name, item in value.items() if item not in (None, ""))
        return {name: tidied(item, properties.get(name, other)) for name, item in given}
    if kind == "array" and isinstance(value, str | int | list | tuple):
        items = value if isinstance(value, list | tuple) else str(value).split(",")
        return [tidied(item, schema["items"]) for item in items]
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    text = str(value).strip()
    if kind in ("integer", "number"):
        with suppress(ValueError, OverflowError):
            number = float(text)
            return int(number) if int(number) == number and kind == "integer" else number
    if kind == "boolean":
        return {"true": True, "false": False}.get(text.lower(), value)
    return text.lower().removesuffix(".0") if "enum" in schema else text


def mistakes(value: Any, schema: Mapping[str, Any]) -> Iterator[str]:
    """Every way in which `value` breaks the schema."""
    for error in Draft202012Validator(schema).iter_errors(value):
        place = ".".join(map(str, error.absolute_path))
        inside, rule, given = f"{place}." if place else "", error.validator_value, error.instance
        if error.validator == "additionalProperties":
            known = error.schema["properties"]
            for name in (name for name in given if name not in known):
                yield f"unknown key '{inside}{name}'." + (
                    suggestion(name, known) or f" Known: {', '.join(known)}."
                )
        elif error.validator == "required":
            yield from (f"'{inside}{name}' is missing. Add it." for name in rule if name not in given)
        elif error.validator == "enum":
            yield f"'{place}' is {given!r}. Write {' or '.join(rule)}."
        elif error.validator == "type" and rule == "string" and isinstance(given, bool):
            yield f"'{place}' is a word that YAML reads as {str(given).lower()}. Put it in quotes."
        elif error.validator == "type":
            yield f"'{place}' is {given!r}. It must be {_TYPE_NAMES[rule]}."
        elif error.validator in _BOUNDS:
            yield f"'{place}' is {given!r}. It must be {_BOUNDS[error.validator]} {rule}."
        else:
            yield f"'{place}': {error.message}. Change it."


def with_defaults(value: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    filled = dict(value)
    for name, rule in schema["properties"].items():
        if "properties" in rule and (name in value or "default" not in rule):
            filled[name] = with_defaults(value.get(name, {}), rule)
        elif name not in value:
            filled[name] = rule.get("default")
    return filled


def without_mistakes(value: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that are right, so that checking can go on and report everything at once."""
    kept = {}
    for name, item in value.items():
        rule = schema.get("properties", {}).get(name, schema.get("additionalProperties"))
        if rule and rule.get("type") == "object" and isinstance(item, Mapping):
            item = without_mistakes(item, rule)
        if rule and Draft202012Validator(rule).is_valid(item):
            kept[name] = item
    return kept
