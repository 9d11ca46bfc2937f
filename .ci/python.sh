#!/usr/bin/env bash
# Lints all the Python, and type-checks all but the tests.
set -euo pipefail
cd "$(dirname "$0")/.."
python3 -m venv target/lint-venv
export PATH=$PWD/target/lint-venv/bin:$PATH
pip install --quiet --disable-pip-version-check ruff mypy numpy scipy-stubs
git ls-files -z '*.py' | xargs -0 ruff check --no-cache
git ls-files -z '*.py' | xargs -0 ruff format --no-cache --check
# Folder by folder, since each is a program of its own. The peers ship no types.
for folder in $(git ls-files '*.py' ':!tests' | xargs dirname | sort -u); do
    mypy --strict --ignore-missing-imports --allow-subclassing-any --cache-dir target/mypy "$folder"
done
