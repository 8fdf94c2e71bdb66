#!/bin/sh
#SBATCH --array=1-16
#SBATCH --cpus-per-task=8
meshkiln batch assets -o web --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --jobs "$SLURM_CPUS_PER_TASK" --report "reports/$SLURM_ARRAY_TASK_ID.jsonl"
