#!/usr/bin/env bash
# Lock the dependencies for every system and Python version. Pass --upgrade to move to newer ones.
set -euo pipefail
cd "$(dirname "$0")/.."
compile=(uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate "$@" pyproject.toml)
"${compile[@]}" -o requirements.txt
"${compile[@]}" --extra dev --constraint requirements.txt -o requirements-dev.txt
