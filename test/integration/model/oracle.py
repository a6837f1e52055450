"""Answers questions about what moto holds, and changes it as an outsider would. Each line in or out is JSON."""

import json
import sys
import traceback

from aws_types import TYPES, create_support


def list_objects(pairs):
    """Lists the objects of the given pairs of types. A parent type is listed once, however many pairs it is in."""
    parents = {parent: TYPES[parent].list() for parent, _ in pairs}
    found = [{"type": name, **item} for name, items in parents.items() for item in items]
    for parent, child in pairs:
        found += [{"type": child, **item} for item in TYPES[child].list_within(parents[parent])]
    return found


def abilities():
    optional = ("edit", "plant", "fill")
    return {name: [verb for verb in optional if hasattr(kind, verb)] for name, kind in TYPES.items()}


def act(verb, type_name, *arguments):
    getattr(TYPES[type_name], verb)(*arguments)


COMMANDS = {"list": list_objects, "abilities": abilities, "support": create_support, "act": act}

for line in sys.stdin:
    command, *arguments = json.loads(line)
    try:
        reply = {"value": COMMANDS[command](*arguments)}
    except Exception:
        reply = {"error": traceback.format_exc()}
    print(json.dumps(reply), flush=True)
