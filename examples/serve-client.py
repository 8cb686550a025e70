#!/usr/bin/env python3
"""Has agent write a file, and approves the call only if it stays in notes/. Arguments go to agent serve."""
import json
import subprocess
import sys
from pathlib import Path

agent = subprocess.Popen(["agent", "serve", "--json", *sys.argv[1:]],
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def send(**message):
    print(json.dumps(message), file=agent.stdin, flush=True)


send(id=1, prompt="Write 'buy milk' to notes/todo.txt")
for line in agent.stdout:
    event = json.loads(line)
    if event["type"] == "question":
        path = event.get("call", {}).get("arguments", {}).get("path", "")
        inside = Path(path).resolve().is_relative_to(Path("notes").resolve())
        send(type="answer", id=event["request"], answer="yes" if inside else "no only notes/ may change")
    elif event["type"] == "result":
        print(event["error"]["message"] if "error" in event else event["text"])
        agent.stdin.close()
        agent.wait()
        sys.exit(event["exitCode"])
sys.exit("agent ended without a result")
