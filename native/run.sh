#!/usr/bin/env bash
# Installs kdeps-test outside the checkout, and runs it on the action's inputs.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
environment="${RUNNER_TEMP}/kdeps-test"
"$source/scripts/install" "$environment" --constraint "$source/constraints.txt" "${source}[postgres,mysql]"
exec "$environment/bin/python" -I -u "$source/entrypoint.py"
