"""`fallwatch evaluate`: each suite's scores as a table or as JSON."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.table import Table

from edge.cameras import Use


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
    rows = {f"Fallwatch, {use}": scores, "baseline rule": scores.baseline}
    print_table(
        ("real clips", "falls found", "daily clips flagged"),
        (
            (name, f"{row.falls_found} of {row.falls}", f"{row.daily_flagged} of {row.daily}")
            for name, row in rows.items()
            if row
        ),
    )
    print(f"{scores.falls_alarmed} of the falls end in an alarm when continued for {urfd.CONTINUED_S:g} s.")
    for clip in scores.clips:
        if clip.landed_s is None and clip.falls_s:
            print(f"{clip.name}: flagged at {clip.falls_s[0]} s")
        elif clip.landed_s is not None and not urfd.is_found(clip.landed_s, clip.falls_s):
            print(f"{clip.name}: missed; lands at {clip.landed_s} s")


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


def report_walks(models: Path, seed: int, as_json: bool) -> None:
    from training.suites import walks

    scores = asdict(walks.evaluate_walks(models, seed))
    if as_json:
        print(json.dumps(scores))
        return
    print(f"Simulated. Right means within {100 * walks.WITHIN_M:g} cm and {1000 * walks.WITHIN_S:g} ms.")
    print_table(("", "value"), ((name, "" if x is None else f"{x:.3g}") for name, x in scores.items()))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None)
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="right" if column else "left")
    for row in rows:
        table.add_row(*row)
    Console(markup=False).print(table)
