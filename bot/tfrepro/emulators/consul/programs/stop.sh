# shellcheck shell=bash
# Ends the last run's agent. The scratch folder has been wiped, so no file holds its number.
folder=$1 port=$2
mkdir -p "$folder" || exit
for process in /proc/[0-9]*; do
  if [[ $process/exe -ef /opt/consul/bin/consul ]]; then
    kill -KILL "${process#/proc/}"
    while [[ -e $process/exe ]]; do sleep 0.02; done
  fi
done
while { : <>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null; do sleep 0.02; done
