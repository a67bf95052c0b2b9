"""The inputs and settings of the counting and gene jobs. Each job gets only what it depends on."""

from typing import Any

from jointchip.names import folder_name
from jointchip.study.model import Antibody, Library, Settings
from jointchip.workflow.layout import Layout

GENE_TABLES = ("patterns", "fits", "libraries", "of_interest")


class GeneJobs:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.study = layout, layout.study

    def _countable(self, antibody: Antibody) -> list[Library]:
        # A factor's counts are an extra, not worth joining to a table whose genes may differ.
        counted = self.layout.annotation and ("genes" in antibody.analyses or not self.study.in_count_table)
        return [lib for lib in antibody.sequenced if counted or lib.sample in self.study.in_count_table]

    def _table_of(self, wildcards: Any) -> tuple[list[Library], str]:
        """The libraries and scope of an antibody's counts or, without that wildcard, of the common table."""
        if wildcards and wildcards.get("antibody"):
            antibody = self.layout.antibody(wildcards)
            return self._countable(antibody), self.layout.count_scope(antibody)
        common = (ab for ab in self.study.antibodies.values() if self.layout.count_scope(ab) == "common")
        samples = {library.sample for antibody in common for library in self._countable(antibody)}
        return [library for library in self.study.libraries.values() if library.sample in samples], "common"

    def count_targets(self) -> list[str]:
        own = (ab for ab in self.study.antibodies.values() if ab.has_own_settings and self._countable(ab))
        folders = [f"{folder_name(antibody.name)}/" for antibody in own] + [""] * bool(
            self._table_of(None)[0]
        )
        return [f"{self.layout.out}/counts/{folder}genes.tsv" for folder in folders]

    def call_targets(self) -> list[str]:
        folders = (folder_name(antibody.name) for antibody in self.study.analysed_for("genes"))
        return [
            f"{self.layout.out}/genes/{ab}/{name}.tsv" for ab in folders for name in ("calls", *GENE_TABLES)
        ]

    def fragments(self, wildcards: Any) -> str:
        scope = self.layout.count_scopes[wildcards.scope]["read_scope"]
        return self.layout.fragments(self.layout.library(wildcards), scope)

    def library_settings(self, wildcards: Any) -> Settings:
        return {**self.layout.count_scopes[wildcards.scope], "file": self.layout.library(wildcards).file}

    def count_inputs(self, wildcards: Any) -> dict[str, list[str]]:
        libraries, scope = self._table_of(wildcards)
        counted = [
            folder_name(lib.sample) for lib in libraries if lib.sample not in self.study.in_count_table
        ]
        return {
            "libraries": [f"{self.layout.work}/counts/{scope}/{sample}.npz" for sample in counted],
            "annotation": self.layout.annotation,
            "table": [self.study.settings["counts"]] if len(counted) < len(libraries) else [],
        }

    def count_settings(self, wildcards: Any) -> Settings:
        libraries, scope = self._table_of(wildcards)
        genes = (
            self.layout.antibody(wildcards).genes
            if wildcards.get("antibody")
            else self.study.settings["genes"]
        )
        return {
            "samples": [library.sample for library in libraries],
            "from_table": [
                library.sample for library in libraries if library.sample in self.study.in_count_table
            ],
            "types": self.layout.count_scopes[scope]["types"],
            "covariates": genes["covariates"],
        }

    def model(self, wildcards: Any) -> str:
        """The module that fits this antibody."""
        return "states." + self.layout.antibody(wildcards).genes["model"].replace("correlated", "counts")

    def fit_settings(self, wildcards: Any) -> Settings:
        antibody = self.layout.antibody(wildcards)
        return {
            **self.count_settings(wildcards),
            **{key: antibody.genes[key] for key in ("model", "region")},
            "antibody": antibody.name,
            "design": [
                {"sample": lib.sample, "cell_line": lib.cell_line, "controls": list(lib.controls)}
                for lib in antibody.libraries
                if lib.assay == "seq"
            ],
            "cell_lines": [library.cell_line for library in antibody.sequenced],
        }
