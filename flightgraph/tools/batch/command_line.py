"""Values as the command line takes them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from flight_core.errors import InputError
from flightgraph.base.document import parse, plain


def _spelled(value: Any) -> str:
    """Spell a value on one line, and without quotes where YAML needs none."""
    text = json.dumps(plain(value), default=str)
    with suppress(InputError):
        if text.startswith('"') and parse(text[1:-1]) == json.loads(text):
            return text[1:-1]
    return text


def set_options(values: Mapping[str, Any]) -> list[str]:
    return [word for key, value in values.items() for word in ("--set", f"{key}={_spelled(value)}")]
