#!/usr/bin/env bash
# Run a tiny experiment with a plug-in locally and on a real one-node SLURM, and compare the scores.
# It needs root and Debian's slurmctld, slurmd, slurm-client, munge and iproute2. The cluster lives on loopback in
# private network, mount and process namespaces, so it touches no real one and ends with this script.
set -euo pipefail
home=$(cd "$(dirname "$0")/.." && pwd)
if [[ ${1:-} != inside ]]; then
    "$home/envs/setup.sh" slurm
    exec unshare --net --mount --pid --fork --mount-proc "$0" inside
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ip link set lo up
ip address add 127.0.0.2/8 dev lo # SLURM resolves addresses only if one besides 127.0.0.1 is configured
mkdir -p /run/munge
for folder in /etc/slurm /run/munge; do mount -t tmpfs -o mode=755 tmpfs $folder; done
mkdir "$work"/{state,spool,local,cluster}
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=locutor
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
mungekey --create --keyfile "$work/key"
munged --force --key-file "$work/key" --pid-file "$work/munged.pid" --log-file "$work/munged.log" --seed-file "$work/seed"
slurmctld
slurmd

# A plug-in that learns, imports the file beside it, and notes which of SLURM's jobs ran it.
echo 'def centred(frames, mean): return frames - mean' >"$work/centring.py"
cat >"$work/my_methods.py" <<'PYTHON'
import os

import numpy as np
from centring import centred

from locutor import register


@register("transform", "centre")
class Centre:
    def fit(self, frames: np.ndarray):
        self.mean = frames.mean(axis=0)

    def apply(self, frames):
        with open("plugin-jobs.txt", "a") as file:
            print(os.environ.get("SLURM_JOB_ID", "local"), file=file)
        return centred(frames, self.mean)
PYTHON

settings=(name=tiny 'sample={targets: 6, background: 8}' "plugins=[$work/my_methods.py]")
settings+=('system={ubm: {gaussians: 8}, normalise: none}' 'systems={map: {}, mine: {transform: centre}}')
(cd "$work/local" && "$home/run.sh" --config "${settings[@]}")
polling=(--slurm-status-command squeue --slurm-init-seconds-before-status-checks 2) # this cluster keeps no accounts
(cd "$work/cluster" && timeout 300 "$home/run.sh" --profile slurm "${polling[@]}" --config "${settings[@]}") ||
    { tail -n 30 "$work/cluster/exp/snakemake.log" "$work"/slurm*.log; exit 1; }

completed=$(grep -c 'WEXITSTATUS 0' "$work/slurmctld.log")
planned=$(find "$work/cluster/exp/jobs" -name '*.job' | wc -l)
((completed == planned)) || { echo "SLURM completed $completed of $planned jobs." >&2; exit 1; }
grep -qx '[0-9]\+' "$work/cluster/plugin-jobs.txt" || { echo "None of SLURM's jobs ran the plug-in." >&2; exit 1; }
diff -r "$work"/{local,cluster}/results/tiny/evaluate/scores
echo "SLURM ran $completed jobs, and gave the same scores as the local run."
