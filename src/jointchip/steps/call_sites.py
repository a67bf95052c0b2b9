"""One line's own sites at one FDR."""

import pandas as pd

from jointchip.sites.data import SiteFit

CalledSites = dict[str, pd.DataFrame]  # `sites`, from all sources, and any baselines


def call_sites(fit: SiteFit, fdr: float) -> CalledSites:
    methods = {"sites": fit.sites, **fit.baselines}
    return {name: sites[sites["qvalue"] <= fdr].reset_index(drop=True) for name, sites in methods.items()}
