#!/usr/bin/env bash
# A scheduler, a worker on each line of $PBS_NODEFILE and the run itself, all inside one allocation:
#
#   qsub -v ARGUMENTS="learn data.csv -o out" deploy/pbs.sh
#
# Submit it where `python` has copulanet. After the time limit, submit it again to resume.
#
#PBS -N copulanet
#PBS -l select=2:ncpus=4:mpiprocs=4:mem=8gb
#PBS -l walltime=04:00:00
#PBS -j oe
#PBS -V
set -euo pipefail
cd "$PBS_O_WORKDIR"
python=$(command -v python) # pbsdsh starts its tasks without this job's PATH.

# Every node must see this folder. It holds the keys and the scheduler's address, and no data.
keys=$(mktemp -d "${COPULANET_KEYS:-$HOME}/.copulanet-keys-XXXXXXXX")
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$keys"' EXIT

"$python" -m copulanet.workers scheduler "$keys" --host "$(hostname)" &
pbsdsh -- "$python" -m copulanet.workers worker "$keys" &

# The shell takes a signal only while it waits, and then lets the run save before the rest stop.
eval "set -- $ARGUMENTS"
"$python" -m copulanet "$@" --scheduler "$keys/scheduler.json" --tls "$keys" &
run=$!
trap 'kill "$run"; wait "$run"' TERM
wait "$run"
