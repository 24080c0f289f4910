#!/usr/bin/env bash
# Run the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
envs/setup.sh dev
exec .venv/bin/python -m pytest "$@"
