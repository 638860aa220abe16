# shellcheck shell=bash source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/common.sh"

# One key serves for TLS and for signing tokens. It is made here, and never leaves the sandbox.
openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 30 \
  -subj /CN=tfrepro -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:TRUE \
  -keyout server.key -out server.crt
echo 'emulated,admin,1,"system:masters"' >tokens.csv
cat >kubeconfig <<END
apiVersion: v1
kind: Config
current-context: emulated
clusters:
  - name: emulated
    cluster: {server: "https://127.0.0.1:6443", certificate-authority-data: $(base64 -w0 server.crt)}
users:
  - name: emulated
    user: {token: emulated}
contexts:
  - name: emulated
    context: {cluster: emulated, user: emulated}
END
chmod 600 kubeconfig
