#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. docs/gradescope.md describes the two variables.
set -euo pipefail
source=${AUTOGRADER_ROOT:-/autograder}/source
python=${DECKGRADER_PYTHON:-$source/venv/bin/python}

if [ -z "${DECKGRADER_PYTHON:-}" ]; then
  packages=()
  # Each is a program that the rubric's languages need, and the package that has it.
  for tool in @TOOLS@; do
    command -v "${tool%:*}" >/dev/null || packages+=("${tool#*:}")
  done
  python3 -c 'import ensurepip' 2>/dev/null || packages+=(python3 python3-venv)
  if [ ${#packages[@]} -gt 0 ]; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install --yes --no-install-recommends "${packages[@]}"
  fi
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Choose a base image with Python 3.10 or later.")'
  python3 -m venv "$source/venv"
  "$python" -m pip install --no-cache-dir --requirement "$source/requirements.txt" \
    --constraint "$source/product/grader/data/requirements.lock"
fi

cd "$source/product"
exec "$python" -m grader.gradescope.autograder setup "$source/.."
