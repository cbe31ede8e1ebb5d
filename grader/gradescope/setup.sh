#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. docs/gradescope.md describes the two variables.
set -euo pipefail
source=${AUTOGRADER_ROOT:-/autograder}/source
python=${DECKGRADER_PYTHON:-$source/venv/bin/python}
prefix=/usr/local

apt_install() {
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
}

# need PROGRAM PACKAGE...
need() {
  command -v "$1" >/dev/null || apt_install "${@:2}"
}

if [ -z "${DECKGRADER_PYTHON:-}" ]; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Choose a base image with Python 3.10 or later.")'
  python3 -m venv "$source/venv"
  "$python" -m pip install --no-cache-dir --requirement "$source/requirements.txt" \
    --constraint "$source/product/grader/data/requirements.lock"

# The toolchains of the rubric's languages.
@TOOLCHAINS@
fi

cd "$source/product"
exec "$python" -m grader.gradescope.autograder setup "$source/.."
