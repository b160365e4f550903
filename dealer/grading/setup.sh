#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
umask 022

# cardhall needs Python 3.11 or later. That of Ubuntu 22.04 is older, but it has a package of 3.11.
python=python3.11
if python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    python=python3
fi
apt-get update
apt-get install -y --no-install-recommends \
    "$python" "$python-venv" g++ make default-jdk-headless nodejs util-linux libseccomp2

"/usr/bin/$python" -m venv /opt/cardhall
# Add any packages that students may import to this line.
/opt/cardhall/bin/python -m pip install /autograder/source/*.whl

# Students' code runs as this user.
id bot >/dev/null 2>&1 || useradd --system --no-create-home bot
