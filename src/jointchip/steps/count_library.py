"""One library's fragments in each gene."""

from jointchip.data.fragments import Fragments
from jointchip.measure.count_table import LibraryCounts
from jointchip.measure.gene_counts import count_genes
from jointchip.study.settings import Counting
from jointchip.units.genes import Annotation


def count_library(
    fragments: Fragments, annotation: Annotation, counting: Counting, file: str
) -> LibraryCounts:
    counts = count_genes(fragments, file, annotation, counting.types, counting.region, counting.upstream)
    return LibraryCounts(counts, fragments.stats)
