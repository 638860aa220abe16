#!/bin/sh
unset AWS_PROFILE
export PYTHONPATH=/opt/awscli PYTHONUTF8=1 AWS_CA_BUNDLE="$SSL_CERT_FILE"
exec /opt/python/bin/python -P -m awscli "$@"
