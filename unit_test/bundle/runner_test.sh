#!/usr/bin/env bash
# Usage: runner_test.sh RUNNER MISHAPS
set -uo pipefail
runner=$1 mishaps=$2

# expect REPORT FILTER [TOOL...]. The report is the tests that passed, what the runner says failed, and its status.
expect() {
  diff <(echo "$1") <(
    "$runner" 10 "${@:2}" "$mishaps" | sed -n 's/^\[       OK \] \([^ ]*\).*/\1/p; s/^FAILED: //p'
    echo "status ${PIPESTATUS[0]}"
  ) || exit
}

passes=$'Mishaps.PassesInANewProcess\nMishaps.PassesLast'
expect "$passes"$'\nstatus 0' '*Passes*:*Skips'
expect "$passes
Mishaps.Traps failed
Mishaps.Crashes ended with status 3
Mishaps.LeavesQuietly ended the process
Mishaps.Hangs ran out of time
status 1" '*'
expect "*Renamed* matches no test of $mishaps"$'\nstatus 1' '*Passes*:*Renamed*'
expect "-* matches no test of $mishaps"$'\nstatus 1' '-*'
# A tool that finds an error, and one that cannot start.
expect "$passes"$'\n'"$mishaps ended with status 7"$'\nstatus 1' '*Passes*' sh -c '"$@"; exit 7' tool
expect "$mishaps ended with status 1
1 tests did not run, from Mishaps.PassesLast on
status 1" '*Last' false
