#!/usr/bin/env bash
# Labels each row of a CSV file, and prints id, kind and urgency with tabs between them.
#   examples/label-tickets.sh < examples/tickets.csv
set -euo pipefail

schema='{
  "type": "object",
  "properties": { "kind": { "enum": ["bug", "question", "request"] }, "urgent": { "type": "boolean" } },
  "required": ["kind", "urgent"]
}'

# A row that fails is named on stderr and makes the exit code 1. The others go on.
agent --no-tools --each --input csv --schema "$schema" --json "Label this support ticket: {{subject}}" |
  jq -r 'select(.status == "ok") | [.input.id, .data.kind, .data.urgent] | @tsv'
