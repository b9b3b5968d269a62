#!/bin/sh
# On Debian and Ubuntu, install the system packages that Qt and virtual environments need and that are missing.
# Usage: system-libraries.sh PYTHON
set -u
python=$1

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null; then
    echo "sensetag needs Python 3.14 or later. Install it, then run make again (or: make PYTHON=python3.15)." >&2
    exit 1
fi
command -v dpkg-query >/dev/null 2>&1 || exit 0

installed() { dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'; }

missing=
for package in $(cat "$(dirname "$0")/debian-packages.txt"); do
    # Newer releases add t64 to some names.
    installed "$package" || installed "${package}t64" || missing="$missing $package"
done
"$python" -c 'import ensurepip' 2>/dev/null ||
    missing="$missing $("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
[ -n "$missing" ] || exit 0

echo "Installing system packages:$missing" >&2
as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
$as_root apt-get update -qq
if ! $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >&2; then
    echo "They could not be installed. Ask an administrator to run this, then run make again:" >&2
    echo "    sudo apt-get install$missing" >&2
    exit 1
fi
