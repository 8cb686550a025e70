#!/usr/bin/env bash
# Keeps a digest of a log. It is silent when all is well, so cron sends mail only on a failure.
#   0 6 * * * PATH=$HOME/.local/bin:$PATH $HOME/cron-job.sh /var/log/app.log $HOME/digest.txt
set -uo pipefail
log=$1 digest=$2

# Given nothing, a model may invent errors. A log that cannot be read fails below.
if [ -r "$log" ] && ! grep -q '[^[:space:]]' "$log"; then
  echo "The log is empty." > "$digest"
  exit 0
fi

agent --no-config --quiet --timeout 1800 "List the errors in this log, briefly." < "$log" > "$digest.new"
status=$?

case $status in
  0) exec mv "$digest.new" "$digest" ;;
  3) echo "Ollama or the model failed. The last digest stays." >&2 ;;
  5) echo "A limit was reached. What there is of the digest is in $digest.new." >&2 ;;
  *) echo "agent failed with exit code $status. The last digest stays." >&2 ;;
esac
exit "$status"
