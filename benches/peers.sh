#!/usr/bin/env bash
# Installs the peers of both samplers and times agnesi beside them. Each half takes options of its own.
set -euo pipefail
cd "$(dirname "$0")"
abc_peers/run.sh
peers/run.sh
