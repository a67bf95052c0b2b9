"""What a scenario measures, beside the right answer."""

from dataclasses import dataclass
from math import inf

import numpy as np
import pandas as pd

import jointchip

FDR = 0.05
MOST_FALSE = 0.08  # the stated FDR, with room for chance among a few hundred calls


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    least: float = -inf
    most: float = inf

    @property
    def is_right(self):
        return self.least <= self.value <= self.most

    @property
    def right_answer(self):
        if self.least == self.most:
            return f"{self.most:g}"
        limits = (("at least", self.least), ("at most", self.most))
        return ", ".join(f"{words} {limit:g}" for words, limit in limits if np.isfinite(limit))

    def __str__(self):
        return f"{self.name}: {self.value:.4g} (right: {self.right_answer})"


def none(name, count):
    return Figure(name, count, 0, 0)


def holds(name, is_true):
    return Figure(name, float(is_true), 1, 1)


def accuracy(name, called, true, least_found):
    called, true = np.asarray(called, bool), np.asarray(true, bool)
    yield Figure(f"{name}: false share", (called & ~true).sum() / max(called.sum(), 1), most=MOST_FALSE)
    yield Figure(f"{name}: share found", called[true].mean(), least=least_found)


def called_in(calls, line):
    return (calls[f"qvalue.{line}"] <= FDR).to_numpy()


def differing(states):
    states = np.array(list(states))
    return states.any(axis=0) & ~states.all(axis=0)


def with_status(libraries, *statuses):
    return libraries[libraries["status"].isin(statuses)]


def note_of(libraries, sample):
    return " ".join(libraries.loc[libraries["sample"] == sample, "note"].fillna(""))


def refusal(sheet, *samples):
    try:
        jointchip.call_sites(sheet)
    except jointchip.InputError as error:
        return holds("refused, naming both", all(sample in str(error) for sample in samples))
    return holds("refused, naming both", False)


def sheet_of(rows, *further_columns):
    return pd.DataFrame(rows, columns=["sample", "cell_line", "antibody", *further_columns])
