"""The demo's inputs."""

from pathlib import Path

from jointchip.simulate.recipe import read_recipe
from jointchip.simulate.toy import write_toy_data


def toy_data(seed: int, output: dict[str, Path]) -> None:
    write_toy_data(read_recipe(), seed, output)
