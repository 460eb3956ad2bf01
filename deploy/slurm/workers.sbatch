#!/usr/bin/env bash
# Ten workers of 16 cores each: sbatch deploy/slurm/workers.sbatch
# Change any of these on sbatch's command line. A worker sizes itself from what Slurm gives it.
#SBATCH --job-name=gridhunt
#SBATCH --array=1-10
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=2500M
#SBATCH --time=24:00:00
#SBATCH --signal=B:TERM@90
#SBATCH --requeue
#SBATCH --output=gridhunt-%A-%a.log
set -euo pipefail

# The password stays out of the job's script and arguments, which other users can see.
GRIDHUNT_REDIS=$(<"${GRIDHUNT_REDIS_FILE:-$HOME/.gridhunt-redis}")
# Compiled code goes on the node's own disk, since it is used under a file lock.
XDG_CACHE_HOME=$(mktemp -d)
export GRIDHUNT_REDIS XDG_CACHE_HOME

# With exec, the signal before the time limit reaches the worker, which hands its jobs back.
exec "${GRIDHUNT:-$HOME/gridhunt/.venv/bin/gridhunt}" worker
