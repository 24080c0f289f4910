#!/usr/bin/env bash
# Install locutor and its pinned dependencies into .venv, unless that is done. Arguments are extras, such as `dev`.
set -euo pipefail
cd "$(dirname "$0")/.."

wanted="$PWD $(cat pyproject.toml envs/constraints.txt | cksum)"
stamp=".venv/installed-${1:-base}"
[[ -f $stamp && $(<"$stamp") == "$wanted" ]] && exit 0

python=${PYTHON:-python3}
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "locutor needs Python 3.11 or newer. Set PYTHON to one, such as PYTHON=python3.12." >&2
    exit 1
fi
echo "Installing into .venv, once." >&2
"$python" -m venv .venv
.venv/bin/python -m pip install --quiet --constraint envs/constraints.txt --editable ".${1:+[$1]}"
echo "$wanted" >"$stamp"
