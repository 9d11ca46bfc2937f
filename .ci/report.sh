#!/usr/bin/env bash
# Opens the reports of real runs, and of the tests' awkward ones, in headless Chromium.
set -euo pipefail
cd "$(dirname "$0")/.."

. .ci/apt.sh
need_packages chromium fonts-liberation
command -v npm >/dev/null || need_packages nodejs npm
npm install --silent --prefix target/browser playwright-core@1

runs=target/browser/runs
rm -rf $runs
run() {
    local name=$1
    shift
    # Exit code 3 is a verdict against the result, which has a page too.
    cargo run --quiet --profile test -- "$@" --quiet --out "$runs/$name" >/dev/null || [ $? = 3 ]
}
run influenza abc influenza
run wide-abc abc gaussian --dim 100 --budget 2e4
run schools mcmc eight-schools
run wide-cauchy mcmc student-t --dim 100 --nu 1 --draws 1000
cargo test --quiet --test report

NODE_PATH=target/browser/node_modules CHROMIUM=$(command -v chromium) \
    node tests/report/browser.mjs $runs/*/report.html target/tmp/report-*.html
