set positional-arguments

# List the recipes.
default:
    @just --list

# Run the offline toy.
toy:
    uv run snakemake --config tiny=true

# Run the tests.
test *arguments:
    uv run pytest "$@"

# Run the engine's main tests on the newest versions that pyproject.toml allows, as an installed wheel gets them.
test-newest:
    #!/usr/bin/env bash
    # Only packages that differ from the installed ones are fetched. torch stays, since its download takes minutes.
    set -euo pipefail
    work=$(mktemp -d)
    trap 'rm -r "$work"' EXIT
    uv pip freeze --quiet --exclude-editable > "$work/installed"
    grep '^torch==' "$work/installed" > "$work/kept"
    uv pip compile pyproject.toml --quiet --constraints "$work/kept" --no-header --no-annotate --output-file "$work/newest"
    grep -vxFf "$work/installed" "$work/newest" > "$work/newer" || [ $? = 1 ]
    uv pip install --no-deps --no-compile-bytecode --target "$work/packages" --requirements "$work/newer"
    PYTHONPATH="$work/packages${PYTHONPATH:+:$PYTHONPATH}" pytest --numprocesses 0 tests/engine/test_checkpoints.py \
        tests/engine/test_engine.py tests/engine/test_gating.py -k 'test_checkpoints or (two_turns and ablate) or padded_batch'

# Check style, types and the workflow.
lint:
    uv run ruff check
    uv run ruff format --check
    uv run mypy
    uv run lint-imports --no-cache
    uv run snakefmt --check Snakefile rules
    uv run snakemake --lint

# Format the code and the rules.
format:
    uv run ruff format
    uv run snakefmt Snakefile rules

# Time the engine beside its peers; see `just bench --help`.
bench *arguments:
    uv run --group bench python -m benchmarks "$@"

# Time the workflow as users call it; see `just bench-workflow --help`.
bench-workflow *arguments:
    uv run python -m benchmarks.workflow "$@"

# Write the conda environment's pins from uv.lock.
conda-env:
    sed -i.old '/^      - /d' envs/pushback.yaml && rm envs/pushback.yaml.old
    uv export --frozen --no-hashes --no-dev --no-emit-project --no-annotate --no-header \
        | sed 's/^/      - /' >> envs/pushback.yaml

# Print the table of docs/settings.md.
settings-table:
    @uv run python -m pushback.settings.table

# Measure the grader on labelled replies; see `just bench-grader --help`.
bench-grader *arguments:
    uv run python -m benchmarks.grader "$@"

# Serve every run's report on this machine.
serve *arguments:
    uv run pushback serve "$@"
