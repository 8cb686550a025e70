#!/usr/bin/env bash
# Drafts a message for what is staged, and opens it in your editor.
set -euo pipefail

# A diff too long for the context is read in parts. If agent fails, nothing is committed.
message=$(git diff --staged | agent --no-tools --no-run-if-empty \
  "Write a one-line commit message for this diff, in the imperative. Give only the message.")

if [[ -z $message ]]; then
  echo "Nothing is staged." >&2
  exit 1
fi
git commit --edit --message "$message"
