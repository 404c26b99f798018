# For `snakemake --sdm conda`. The versions are those of uv.lock.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - altair==6.4.0
      - datasets==5.2.0
      - filelock==4.7.0
      - huggingface-hub==2.9.0
      - jinja2==3.1.6
      - numpy==2.6.0
      - openpyxl==3.1.5
      - peft==0.22.0
      - platformdirs==4.16.0
      - polars==2.2.0
      - psutil==7.2.2
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - safetensors==0.8.0
      - snakemake==9.27.2
      - torch==2.16.0
      - tokenizers==0.23.3
      - transformers==5.23.0
      - vl-convert-python==1.9.0.post1
