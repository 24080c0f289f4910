# ./run.sh --profile slurm ...   Threads, memory and time come from the rules. See docs/clusters.md.
executor: slurm
jobs: 100
cores: 1000 # so that a rule gets the threads it asks for, whatever this machine has
latency-wait: 60 # for a shared file system to show a job's output
local-cores: 1
# default-resources: [slurm_partition=NAME, slurm_account=NAME]
