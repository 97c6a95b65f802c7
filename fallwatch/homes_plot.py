"""`evaluate homes --plot`: each method's misses and false alarms, with their intervals."""

from pathlib import Path

from fallwatch.plots import Bar, plot
from training.suites.homes.scoring import CONFIDENCE, HomesScores, daily_interval, share_interval
from training.suites.homes.streaming import SHIPPED


def plot_homes(path: Path, scores: HomesScores) -> None:
    missed, false = [], []
    for method, tally in scores.methods.items():
        name, is_ours, misses = (
            method.replace("_", " "),
            method == SHIPPED,
            scores.falls - tally.falls_alarmed,
        )
        span = share_interval(misses, scores.falls)
        missed.append(Bar(name, misses / max(scores.falls, 1), span, f"{misses} of {scores.falls}", is_ours))
        span, a_day = daily_interval(tally.false_alarms, scores.hours), 24 / max(scores.hours, 1e-9)
        text = f"{tally.false_alarms} in {scores.hours:.1f} h"
        false.append(Bar(name, tally.false_alarms * a_day, span, text, is_ours))
    how = f"simulated, with {CONFIDENCE:.0%} intervals"
    plot(path, {f"Falls with no alarm: {how}": missed, f"False alarms: {how}": false})
