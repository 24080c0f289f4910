# The jobs' environment under `--sdm conda`. They import locutor itself from where the launcher runs.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - av >=18
  - jinja2 >=3.1
  - markdown-it-py >=3
  - matplotlib-base >=3.9
  - numba >=0.61.2
  - numpy >=2.2
  - onnxruntime >=1.29
  - pyarrow-core >=18
  - pydantic >=2.11
  - pysoundfile >=0.13
  - pyyaml >=6
  - rich >=13
  - scikit-learn >=1.6
  - scipy >=1.14
  - soxr-python >=1.0
  - threadpoolctl >=3.5
  - pip
  - pip:
      - kaldiio >=2.18.1 # not on conda-forge
