#!/usr/bin/env bash
# Gradescope runs this for each submission, as root.
set -euo pipefail
umask 022

# The bot may read its own files, but neither the seed nor the results.
mkdir -p /autograder/results
chmod 700 /autograder/source /autograder/results
chmod a+x /autograder
chown -R root: /autograder/submission
chmod -R a+rX,go-w /autograder/submission

# Archives are unpacked here, and programs are built here.
export XDG_CACHE_HOME=/var/cache/autograder
cd /
/opt/cardhall/bin/python -m cardhall grade /autograder/source/$assignment /autograder/submission \
    --gradescope /autograder/results/results.json --user bot --workers 1 ||
    test -s /autograder/results/results.json # A bot that fails has its results all the same.
