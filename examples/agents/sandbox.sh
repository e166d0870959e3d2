#!/bin/sh
# Runs an agent under bubblewrap, where it can see the system's programs, one folder and its ledger, and no other
# file or process. The folder is read-only, and is the agent's working directory.
#
#   sandbox.sh [--network] FOLDER PROGRAM [ARGUMENT...]
set -eu

network=
if [ "${1-}" = --network ]; then
  network=--share-net
  shift
fi
if [ $# -lt 2 ]; then
  echo 'Usage: sandbox.sh [--network] FOLDER PROGRAM [ARGUMENT...]' >&2
  exit 2
fi
folder=$1
shift

exec bwrap --unshare-all $network --die-with-parent --new-session --cap-drop ALL \
  --ro-bind /usr /usr --ro-bind-try /bin /bin --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 \
  --ro-bind-try /etc/alternatives /etc/alternatives --ro-bind-try /etc/ssl/certs /etc/ssl/certs \
  --ro-bind-try /etc/resolv.conf /etc/resolv.conf --ro-bind-try /etc/hosts /etc/hosts \
  --proc /proc --dev /dev --tmpfs /tmp \
  --ro-bind "$folder" /agent --chdir /agent --setenv HOME /tmp \
  --bind "$TICKPROOF_REQUESTS" /tmp/requests.jsonl --setenv TICKPROOF_REQUESTS /tmp/requests.jsonl \
  -- "$@"
