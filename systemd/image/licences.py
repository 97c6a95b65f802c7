"""Prints the licence of everything in the system that it is run in."""

import re
import subprocess
from importlib.metadata import distributions
from pathlib import Path

PREFACE = """\
What this Fallwatch image holds, and under which licences.

Each Debian package's terms are at /usr/share/doc/NAME/copyright in the image, and Debian publishes its
source under the name and version below. Each Python package's terms are in its .dist-info folder under
/opt/fallwatch. The av package bundles FFmpeg with x264 and x265, which are under the GPL. The firmware and
microcode packages are not free software. Whoever passes the image on must meet the GPL's terms for source.
"""


def main() -> None:
    print(PREFACE, "Python packages", sep="\n")
    for package in sorted(distributions(), key=lambda each: each.name.lower()):
        about = package.metadata
        classified = [
            each.split(" :: ")[-1] for each in about.get_all("Classifier", []) if each.startswith("License")
        ]
        named = [
            about.get_all(key, [""])[0].strip().partition("\n")[0][:60]
            for key in ("License-Expression", "License")
        ]
        licence = named[0] or ", ".join(classified) or named[1] or "see its folder"
        print(f"  {package.name} {package.version}: {licence}")
    print("\nDebian packages")
    for line in subprocess.check_output(
        ["dpkg-query", "-Wf", "${Package} ${Version}\n"], text=True
    ).splitlines():
        terms = Path("/usr/share/doc", line.split()[0], "copyright")
        names = re.findall(rb"^License: *(\S.*)", terms.read_bytes(), re.MULTILINE) if terms.exists() else []
        print(f"  {line}: {b', '.join(dict.fromkeys(names)).decode() or 'see its copyright file'}")
    if Path("/usr/local/lib/libfreenect2.so").exists():
        print("\nlibfreenect2, as the builder supplied it: Apache-2.0 or GPL-2.0")


if __name__ == "__main__":
    main()
