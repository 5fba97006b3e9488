#!/usr/bin/env python3
"""Fits the weights of search's signals. Needs numpy and scipy.

Usage: fit.py SIGNALS.jsonl [--write]

SIGNALS.jsonl is what signals.rs prints. Each project is scored with weights that were fitted on all the others, and
--write saves those fitted on all of them. Which places are weighed depends on the weights of files, so after a large
change run both programs twice.
"""
import json
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

WEIGHTS = Path(__file__).parents[2] / "crates/index/src/search/weights.txt"
HEADER = "# Written by bench/ranking/fit.py. Each signal, with its weight in a question and in a complaint.\n"
# How hard the weights are pulled towards 0, so that none is trusted on a few queries: the first, and the others.
# For files the first is the rough order, which the others should only adjust.
SHRINKAGE = {"files": (0.0001, 0.01), "places": (0.002, 0.002)}
# A right answer with less chance than this hardly pulls the weights. A file is wanted at the top, where no weights
# would bring such a one. A place only has to be among the first ten.
HOPELESS = {"files": 0.1, "places": 1e-9}


@dataclass
class Case:
    """One query's candidates: a row of signals for each, and whether it is a right answer."""

    group: str
    project: str
    is_complaint: bool
    signals: np.ndarray
    right: np.ndarray
    answers: int


def read(file):
    """The names of the signals and the cases, for files and for places. A query is a case with and without commits."""
    names, cases = {}, defaultdict(list)
    for line in open(file, encoding="utf8"):
        row = json.loads(line)
        label = row["label"]
        # The revisions of a project are named like django-4.2 or clap-1a08b91.
        project = re.sub(r"-([0-9a-f]{7}|[0-9.]+)$", "", label["corpus"])
        files, functions = set(label["relevant"] + label["secondary"]), label.get("functions", {})
        judges = {
            "files": (lambda found: found["path"] in files, len(files)),
            "places": (lambda found: any(touches(found["lines"], lines) for lines in functions.get(found["path"], [])),
                       len(functions)),
        }
        for variant in ("with_commits", "without_commits"):
            for level, (is_right, answers) in judges.items():
                candidates = row[variant][level]
                if candidates and answers:
                    names[level] = [name for name, _ in candidates[0]["signals"]]
                    signals = [[found["prior"] * value for _, value in found["signals"]] for found in candidates]
                    right = [is_right(found) for found in candidates]
                    cases[level].append(Case(f"{Path(label['set']).stem} {variant}", project, row[variant]["is_complaint"],
                                             np.array(signals), np.array(right), answers))
    return names, cases


def touches(cited, changed):
    return cited[0] <= changed[1] and cited[1] >= changed[0]


def fit(level, cases, start=None):
    """The weights under which a softmax over each case's candidates most favours the right ones."""
    cases = [case for case in cases if case.right.any()]
    signals = np.concatenate([case.signals for case in cases])
    sizes = np.array([len(case.right) for case in cases])
    starts = np.cumsum(sizes) - sizes
    # A project with many queries counts for more, but not in proportion.
    queries = Counter((case.project, case.group) for case in cases)
    share = np.array([queries[case.project, case.group] ** -0.5 for case in cases])
    share /= share.sum()
    right = np.concatenate([case.right / case.right.sum() for case in cases])

    def loss(weights):
        scores = signals @ weights
        chance = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        chance /= np.repeat(np.add.reduceat(chance, starts), sizes)
        wanted = right * np.repeat(share, sizes)
        pull = wanted * chance / (chance + HOPELESS[level])
        slope = (chance * np.repeat(np.add.reduceat(pull, starts), sizes) - pull) @ signals
        shrunk = weights * np.repeat(SHRINKAGE[level], [1, len(weights) - 1])
        return shrunk @ weights - wanted @ np.log(chance + HOPELESS[level]), slope + 2 * shrunk

    count = signals.shape[1]
    start = np.ones(count) if start is None else start
    return minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-6).x


def grade(level, case, weights):
    """NDCG@10 for files. For places, whether a right one is among the first ten."""
    first = case.right[np.argsort(-case.signals @ weights, kind="stable")][:10]
    gains = 1 / np.log2(np.arange(10) + 2)
    return gains[:len(first)] @ first / gains[:case.answers].sum() if level == "files" else float(first.any())


def left_out(level, cases, fitted):
    """The grades of each group of cases, each under weights that never saw its project."""
    grades = defaultdict(list)
    for project in {case.project for case in cases}:
        weights = fit(level, [case for case in cases if case.project != project], fitted)
        for case in cases:
            if case.project == project:
                grades[case.group].append(grade(level, case, weights))
    return grades


def main():
    names, cases = read(sys.argv[1])
    table = HEADER
    for level in ("files", "places"):
        columns, grades = [], defaultdict(list)
        for is_complaint in (False, True):
            chosen = [case for case in cases[level] if case.is_complaint == is_complaint]
            columns.append(fit(level, chosen))
            for group, more in left_out(level, chosen, columns[-1]).items():
                grades[group] += more
        for group in sorted(grades):
            print(f"{level:7} {group:35} {np.mean(grades[group]):.3f} on {len(grades[group])}")
        table += "".join(f"{name:26} {short:5.2f} {report:5.2f}\n" for name, short, report in zip(names[level], *columns))
    print(table)
    if "--write" in sys.argv:
        WEIGHTS.write_text(table, encoding="utf8", newline="\n")


if __name__ == "__main__":
    main()
