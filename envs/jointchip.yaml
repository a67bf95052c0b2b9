# The libraries that jobs use, as in pyproject.toml. jointchip.post-deploy.sh adds jointchip itself.
channels:
  - conda-forge
dependencies:
  - python >=3.11,<3.14
  - pip
  - pip:
      - chardet>=7.8
      - cvxopt>=1.3
      - deeptools>=3.5.5
      - deflate>=0.8
      - isal>=1.7
      - jinja2>=3.1
      - jsonschema>=4.20
      - matplotlib>=3.9
      - numba>=0.61
      - numpy>=2.0
      - pandas>=2.2
      - platformdirs>=4
      - polars>=2.0
      - pybigwig>=0.3.22
      - pysam>=0.23
      - pyyaml>=6
      - scipy>=1.15
      - snakemake>=9.27,<10
      - statsmodels>=0.14.4
      - threadpoolctl>=3.5
      - xopen>=2
