#!/usr/bin/env bash
# A scheduler, a worker on each task and the run itself, all inside one allocation:
#
#   sbatch --ntasks=64 deploy/slurm.sbatch learn data.csv -o out
#
# Submit it where `python` has copulanet. After the time limit, submit it again to resume.
#
#SBATCH --job-name=copulanet
#SBATCH --ntasks=8
#SBATCH --mem-per-cpu=2G
#SBATCH --time=04:00:00
#SBATCH --signal=B:TERM@60
set -euo pipefail

# Every node must see this folder. It holds the keys and the scheduler's address, and no data.
keys=$(mktemp -d "${COPULANET_KEYS:-$HOME}/.copulanet-keys-XXXXXXXX")
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$keys"' EXIT

python -m copulanet.workers scheduler "$keys" --host "$(hostname)" &
srun --kill-on-bad-exit=0 --wait=0 --no-kill python -m copulanet.workers worker "$keys" \
    --memory-limit "${SLURM_MEM_PER_CPU:-0}MiB" &

# The shell takes a signal only while it waits, and then lets the run save before the rest stop.
python -m copulanet "$@" --scheduler "$keys/scheduler.json" --tls "$keys" &
run=$!
trap 'kill "$run"; wait "$run"' TERM
wait "$run"
