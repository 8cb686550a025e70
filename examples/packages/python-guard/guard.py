"""Denies a call that names a file whose name matches one of the patterns on the command line.

It sees only the arguments, so a search of the whole folder is not stopped.
"""

import fnmatch
import json
import os
import sys
from typing import Iterator


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


for text in texts_in(json.load(sys.stdin)["tool_input"]):
    name = os.path.basename(os.path.normpath(text))
    if any(fnmatch.fnmatch(name, pattern) for pattern in sys.argv[1:]):
        print(f"{name} is private.", file=sys.stderr)
        sys.exit(2)
