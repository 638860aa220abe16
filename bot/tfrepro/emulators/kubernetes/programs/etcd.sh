# shellcheck shell=bash source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/common.sh"

# Its folder is wiped before the first run, and it carries on in the files that it has open.
# It must therefore never look for old ones to purge.
export ETCD_UNSUPPORTED_ARCH=arm64
serve etcd --data-dir=etcd --max-snapshots=0 --max-wals=0 \
  --heartbeat-interval=10 --election-timeout=100 \
  --max-txn-ops=100000 --max-request-bytes=10485760 --logger=zap --log-level=error \
  --listen-client-urls=http://127.0.0.1:2379 --advertise-client-urls=http://127.0.0.1:2379 \
  --listen-peer-urls=http://127.0.0.1:2380
