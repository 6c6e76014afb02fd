#!/bin/bash
# Takes down the cluster in each folder given, and removes the folder. Any other folder is left alone.
set -euo pipefail
shopt -s nullglob

labs=()
for dir; do [[ ! -e $dir/lab.json ]] || labs+=("$dir"); done
for dir in "${labs[@]}"; do rm -f "$dir/state/running"; done

for dir in "${labs[@]}"; do
  for lock in "$dir"/node-*.lock; do
    flock --wait 60 "$lock" true || { echo "${lock%.lock} did not end within a minute" >&2; exit 1; }
  done
  # lab.json goes last, so that a removal that is cut short can be repeated.
  rm -rf --one-file-system "$dir"/node-* "$dir/state"
  rm -rf --one-file-system "$dir"
done
