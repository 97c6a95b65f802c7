"""Running the episodes on every core, resumably, and adding them up."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

import edge
import simulator
from edge.alarm.timing import Timing
from edge.errors import FallwatchError
from edge.events import Happening
from training.suites.homes.daily import DAILY, REPORTED
from training.suites.homes.days import EPISODE_S, HOUR_S
from training.suites.homes.falls import FALLS, LONG_FALL
from training.suites.homes.streaming import METHODS, SCENARIOS, SHIPPED, WHOLE_DAY, stage, stream
from training.workshop import make_files

CONFIDENCE = 0.95
MOST_REPORTED = 4


@dataclass(frozen=True)
class Tally:
    falls_alarmed: int
    false_alarms: int
    false_checks: int


@dataclass(frozen=True)
class Row:
    falls: int
    hours: float
    methods: dict[str, Tally]
    wrong: list[int]
    """The numbers of the episodes that the shipped method got wrong."""


@dataclass(frozen=True)
class HomesScores(Tally):
    falls: int
    hours: float
    alarmed_interval: tuple[float, float]
    false_alarms_a_day_interval: tuple[float, float]
    methods: dict[str, Tally]
    scenarios: dict[str, Row]


def evaluate_homes(
    models: Path, work: Path, seed: int, falls: int, hours: float, days: int, only: list[str]
) -> HomesScores:
    if unknown := sorted({name.lower() for name in only} - SCENARIOS.keys()):
        raise FallwatchError(f"--only {unknown[0]}: choose among {', '.join(SCENARIOS)}.")
    each = math.ceil(hours * HOUR_S / EPISODE_S / len(DAILY))
    counts = dict.fromkeys(FALLS, falls) | {LONG_FALL: 1} | dict.fromkeys(DAILY, each)
    counts |= dict.fromkeys(REPORTED, min(each, MOST_REPORTED)) | {WHOLE_DAY: days}
    folder = work / f"seed-{seed}-{_fingerprint(models)}"
    paths = {
        name: [folder / f"{name}.{number}.npz" for number in range(count)]
        for name, count in counts.items()
        if count and (not only or name in map(str.lower, only))
    }
    # The longest go first and the rest take turns, so that no core waits and a stopped run has some of each.
    everything = sorted(
        (path for some in paths.values() for path in some),
        key=lambda path: (not path.name.startswith((WHOLE_DAY, LONG_FALL)), int(path.name.split(".")[1])),
    )
    make_files(partial(_run, models, seed, everything), everything, "Living in homes")
    rows = {name: _row(name, some) for name, some in paths.items()}
    scored = [row for name, row in rows.items() if name in FALLS | DAILY]
    methods = {method: _sum(row.methods[method] for row in scored) for method in METHODS}
    ours, total, lived_h = (
        methods[SHIPPED],
        sum(row.falls for row in scored),
        sum(row.hours for row in scored),
    )
    return HomesScores(
        **vars(ours),
        falls=total,
        hours=lived_h,
        alarmed_interval=share_interval(ours.falls_alarmed, total),
        false_alarms_a_day_interval=daily_interval(ours.false_alarms, lived_h),
        methods=methods,
        scenarios=rows,
    )


def share_interval(count: int, total: int) -> tuple[float, float]:
    least, most = stats.binomtest(count, total).proportion_ci(CONFIDENCE) if total else (0, 1)
    return float(least), float(most)


def daily_interval(count: int, hours: float) -> tuple[float, float]:
    """For 24 hours, from a count in so many."""
    shares = (1 + np.array([-1, 1]) * CONFIDENCE) / 2
    fewest, most = np.nan_to_num(stats.gamma.ppf(shares, [count, count + 1])) * 24 / max(hours, 1e-9)
    return float(fewest), float(most)


def _fingerprint(models: Path) -> str:
    """Results are reused only for the same models, firmware, simulator and scenarios."""
    packages = (Path(edge.__file__).parent, Path(simulator.__file__).parent, Path(__file__).parent)
    files = [
        *sorted(models.glob("*.onnx")),
        *(path for each in packages for path in sorted(each.rglob("*.py"))),
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:10]


def _run(models: Path, seed: int, paths: list[Path], index: int, out: Path) -> None:
    scenario, number, _ = paths[index].name.split(".")
    episode, tallies = stage(scenario, seed, int(number)), []
    shoot, timing = episode.shoot, Timing()
    # After a fall, only an alarm that follows the landing counts; after an hour, only one near its end.
    from_s = max(0.0, shoot.clip_starts_s + shoot.scene.clip.script.key_s)
    from_s = shoot.duration_s - timing.alarm_returns_s - 1 if scenario == LONG_FALL else from_s
    for events in stream(scenario, episode, models).values():
        alarms_s = [event.t for event in events if event.what is Happening.ALARM]
        is_alarmed = any(t >= from_s for t in alarms_s)
        tallies.append(
            (is_alarmed, 0, 0) if scenario in FALLS else (0, len(alarms_s), len(events) - len(alarms_s))
        )
    np.savez(out, tallies=np.array(tallies, int), hours=0 if scenario in FALLS else shoot.duration_s / HOUR_S)


def _row(name: str, paths: list[Path]) -> Row:
    tallies, hours = [], 0.0
    for path in paths:
        with np.load(path) as stored:
            tallies.append(stored["tallies"])
            hours += float(stored["hours"])
    methods = {
        method: Tally(*each) for method, each in zip(METHODS, np.sum(tallies, 0).tolist(), strict=True)
    }
    wrong = [number for number, (ours, *_) in enumerate(tallies) if ours.any() != (name in FALLS)]
    return Row(len(paths) * (name in FALLS), hours, methods, wrong)


def _sum(tallies: Iterable[Tally]) -> Tally:
    return Tally(*np.sum([(0, 0, 0), *(tuple(vars(each).values()) for each in tallies)], 0).tolist())
