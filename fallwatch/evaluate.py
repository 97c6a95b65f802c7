"""`fallwatch evaluate`: each suite's scores as a table or as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from edge.cameras import Use
from fallwatch.tables import print_table
from training.suites.counts import Counts, is_found


def report_paper(models: Path, seed: int, as_json: bool) -> None:
    from training.suites import paper

    scores = paper.evaluate_paper(models, seed)
    ranked = sorted(scores, key=lambda name: -(scores[name].tpr + scores[name].tnr))
    if as_json:
        print(json.dumps({name: asdict(rates) for name, rates in scores.items()} | {"order": ranked}))
        return
    print(f"{paper.SAMPLES} simulated falls and as many others; {paper.FOLDS} folds, {paper.REPEATS} times.")
    print_table(
        ("method", "TPR", "variance", "TNR", "variance", "paper's TPR", "paper's TNR"),
        (
            (
                name,
                *(
                    f"{x:.3f}"
                    for x in (r.tpr, r.tpr_variance, r.tnr, r.tnr_variance, r.paper_tpr, r.paper_tnr)
                ),
            )
            for name, r in scores.items()
        ),
    )
    print(f"Best first: {', '.join(ranked)}.")


def report_urfd(folder: Path, models: Path, use: Use, as_json: bool) -> None:
    from training.suites import urfd

    scores = urfd.evaluate_urfd(folder, models, use)
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    _print_counts(
        {
            f"Fallwatch, {use}": scores,
            "mirrored": scores.mirrored,
            "at 10 fps": scores.at_10_fps,
            "baseline rule": scores.baseline,
            "baseline rule at 10 fps": scores.baseline_at_10_fps,
        }
    )
    print(f"Continued for {urfd.CONTINUED_S:g} s, {scores.falls_alarmed} of the falls end in an alarm.")
    print(f"So do these daily clips: {', '.join(scores.daily_alarmed) or 'none'}.")
    for clip in scores.clips:
        _print_mistakes(clip.name, [] if clip.landed_s is None else [clip.landed_s], clip.falls_s)


def report_homes(
    models: Path,
    work: Path,
    seed: int,
    falls: int,
    hours: float,
    days: int,
    only: list[str],
    as_json: bool,
    png: Path | None,
) -> None:
    from fallwatch.homes_plot import plot_homes
    from fallwatch.plots import check_plot
    from training.suites.homes.scoring import evaluate_homes

    check_plot(png)
    scores = evaluate_homes(models, work, seed, falls, hours, days, only)
    if png:
        plot_homes(png, scores)
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    print("Simulated. A fall's row counts those that alarmed; any other gives false alarms / false checks.")
    print_table(
        ("scenario", "of", *scores.methods),
        (
            (name, str(row.falls), *(str(each.falls_alarmed) for each in row.methods.values()))
            if row.falls
            else (
                name,
                f"{row.hours:.1f} h",
                *(f"{m.false_alarms} / {m.false_checks}" for m in row.methods.values()),
            )
            for name, row in scores.scenarios.items()
        ),
    )
    (least, most), (fewest, worst) = scores.alarmed_interval, scores.false_alarms_a_day_interval
    print(f"{scores.falls_alarmed} of {scores.falls} falls alarmed: {least:.1%} to {most:.1%}, at 95%.")
    print(
        f"{scores.false_alarms} false alarms and {scores.false_checks} false checks in {scores.hours:.1f} h:"
    )
    print(f"{fewest:.1f} to {worst:.1f} false alarms in 24 such hours, the rows from exercises on apart.")


def report_recordings(folder: Path, models: Path, use: Use | None, as_json: bool) -> None:
    from training.suites.recordings import evaluate_recordings

    scores = evaluate_recordings(folder, models, use)
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    _print_counts({"Fallwatch": scores})
    for clip in scores.clips:
        _print_mistakes(clip.name, clip.landings_s, clip.falls_s)


def report_smartfall(folder: Path, models: Path, as_json: bool) -> None:
    from training.suites.smartfall import evaluate_smartfall

    scores = evaluate_smartfall(folder, models)
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    _print_counts({"skeleton classifier": scores, "baseline rule": scores.baseline})
    print(f"Missed: {', '.join(scores.missed) or 'none'}.\nFlagged: {', '.join(scores.flagged) or 'none'}.")


def report_segmentation(folder: Path, as_json: bool) -> None:
    from training.suites.segmentation import evaluate_segmentation

    scores = evaluate_segmentation(folder)
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    print_table(
        ("real scene", "frames", "precision", "recall", "F-measure"),
        (
            (name, str(each.frames), *(f"{x:.3f}" for x in (each.precision, each.recall, each.f_measure)))
            for name, each in scores.scenes.items()
        ),
    )
    print(f"Mean F-measure: {scores.f_measure:.3f}.")


def _print_counts(rows: dict[str, Counts | None]) -> None:
    print_table(
        ("", "falls found", "daily clips flagged"),
        (
            (name, f"{row.falls_found} of {row.falls}", f"{row.daily_flagged} of {row.daily}")
            for name, row in rows.items()
            if row
        ),
    )


def _print_mistakes(name: str, landings_s: Sequence[float], falls_s: Sequence[float]) -> None:
    for landed_s in landings_s:
        if not is_found(landed_s, falls_s):
            print(f"{name}: missed; lands at {landed_s} s")
    for t in falls_s:
        if not is_found(t, landings_s):
            print(f"{name}: flagged at {t} s")


def report_skeleton(folder: Path, models: Path, as_json: bool) -> None:
    from training.suites.skeleton import evaluate_skeleton

    scores = evaluate_skeleton(folder, models)
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    print_table(("joint", "mean error, mm"), ((name, f"{mm:.0f}") for name, mm in scores.joints_mm.items()))
    print(
        f"{scores.mean_mm:.1f} mm mean, {scores.within_10cm:.1%} within 10 cm, "
        f"over {scores.frames} real frames of {scores.clips} clips."
    )
    print(f"With each joint's constant offset from the labels taken out, {scores.scatter_mm:.1f} mm.")


def report_walks(models: Path, seed: int, as_json: bool) -> None:
    from training.suites import walks

    scores = asdict(walks.evaluate_walks(models, seed))
    if as_json:
        print(json.dumps(scores))
        return
    print(f"Simulated. Right means within {100 * walks.WITHIN_M:g} cm and {1000 * walks.WITHIN_S:g} ms.")
    print_table(("", "value"), ((name, "" if x is None else f"{x:.3g}") for name, x in scores.items()))
