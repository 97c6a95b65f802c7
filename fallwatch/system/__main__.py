"""For the image's units. Each job imports only what it needs, since some run before the hub does."""

import sys
from importlib import import_module

JOBS = {"boot": "boot", "screen": "screen", "update": "updating", "trial": "updating"}

getattr(import_module(f"fallwatch.system.{JOBS[sys.argv[1]]}"), sys.argv[1])()
