"""The card that ships beside each model."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

VERSION = 1


def write_card(
    model: Path,
    purpose: str,
    command: str,
    data: Mapping[str, object],
    inputs: object,
    scores: Mapping[str, float],
) -> None:
    card = {
        "version": VERSION,
        "model": model.name,
        "sha256": hashlib.sha256(model.read_bytes()).hexdigest(),
        "purpose": purpose,
        "command": command,
        "data": data,
        "inputs": inputs,
        "scores_on": "simulated rooms and bodies, with motion that was kept out of training",
        "scores": {name: round(value, 3) for name, value in scores.items()},
    }
    model.with_suffix(".json").write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")
