"""Runs each line of standard input, a program as a JSON string, and answers with its output and its error."""

import contextlib
import io
import json
import sys
import types

for line in sys.stdin:
    # Schemas look their annotations up in their module.
    module = sys.modules["program"] = types.ModuleType("program")
    output = io.StringIO()
    result = {}
    try:
        with contextlib.redirect_stdout(output):
            exec(json.loads(line), module.__dict__)
    except Exception as error:
        result["error"] = f"{type(error).__name__}: {error}"
    print(json.dumps({**result, "output": output.getvalue().rstrip()}), flush=True)
