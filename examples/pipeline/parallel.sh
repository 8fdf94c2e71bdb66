#!/bin/sh
# Four shards under GNU parallel. With --sshlogin and a shared folder, they run on other machines.
seq 4 | parallel meshkiln batch assets -o web --shard {}/4 --jobs 1 --report reports/{}.jsonl
