#!/bin/bash
# Runs one dcda command on a Ray cluster made of the job's nodes. With dcda's environment active:
#     sbatch launch/deploy/slurm.sh train --out runs/first
#     sbatch --nodes 8 launch/deploy/slurm.sh reproduce --out runs/all
#SBATCH --job-name=dcda
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=1500M
#SBATCH --time=01:00:00
set -euo pipefail

# The token reaches the nodes in their environment, and is written nowhere.
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0

head=$(getent ahostsv4 "$SLURMD_NODENAME" | awk 'NR == 1 { print $1 }')
# Jobs that share a node must not share a port.
port=$((20000 + SLURM_JOB_ID % 10000))
start=(ray start --block --num-cpus "$SLURM_CPUS_PER_TASK" --object-store-memory 1000000000
    --min-worker-port 0 --max-worker-port 0 --dashboard-agent-listen-port 0)

# Ray's head probes cloud metadata addresses unless its home folder holds this file.
home=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$home"' EXIT
echo '{}' >"$home/ray_bootstrap_config.yaml"
env PYTHONUSERBASE="${PYTHONUSERBASE:-$HOME/.local}" HOME="$home" \
    "${start[@]}" --head --node-ip-address "$head" --port "$port" --include-dashboard false >/dev/null &
until (: >"/dev/tcp/$head/$port") 2>/dev/null; do
    kill -0 $!
    sleep 1
done

if ((SLURM_JOB_NUM_NODES > 1)); then
    workers=$((SLURM_JOB_NUM_NODES - 1))
    srun --nodes "$workers" --ntasks "$workers" --cpus-per-task "$SLURM_CPUS_PER_TASK" \
        --exclude "$SLURMD_NODENAME" "${start[@]}" --address "$head:$port" >/dev/null &
fi

export RAY_ADDRESS=$head:$port
timeout 300 python - <<'PYTHON'
import os, time, ray
ray.init(logging_level="ERROR")
while len(ray.nodes()) < int(os.environ["SLURM_JOB_NUM_NODES"]):
    time.sleep(1)
PYTHON

dcda "$@"
