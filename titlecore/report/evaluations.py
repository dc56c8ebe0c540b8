"""The report of an evaluation."""

import os

from titlecore.records import Row
from titlecore.report.jobs import subtitle
from titlecore.report.page import Page, options_table
from titlecore.results.job_output import JobOutput


def page(output: JobOutput) -> Page:
    run, result = output.run, output.run["evaluation"]
    method = {**run["options"], "method": result["method"]}
    made = Page(
        f"{result['task']} evaluation",
        os.path.basename(output.folder.path),
        subtitle(run | {"options": method}),
    )
    made.figures += [("documents", result["documents"]), ("precision", result["precision"])]
    made.figures += [("recall", result["recall"]), ("F1", result["f1"])]
    if run.get("error"):
        made.alerts.append(f"The evaluation did not succeed: {run['error']}")
    if result.get("rejected"):
        made.alerts.append(f"Records that could not be read, and count for nothing: {result['rejected']:,}.")
    (_tag if result["task"] == "tag" else _headline)(result, made)
    made.sections["details"] = [options_table(run)]
    return made


def _tag(result: Row, made: Page) -> None:
    rows = {each["name"]: each["rows"] for each in result["tables"]}
    made.figures.insert(1, ("labelled titles", result["titles"]))
    made.sections["charts"] = [
        {
            "kind": "curve",
            "title": "Precision and recall, by threshold",
            # A threshold that admits no span has no precision.
            "points": [row for row in rows["precision-recall"] if row[1] or row[2]],
            "chosen": (result["threshold"], result["precision"], result["recall"]),
        },
        {"kind": "bars", "title": "Score distribution", "bars": [row[:2] for row in rows["calibration"]]},
    ]
    wrong, missed = rows["overall"][0][2:4]
    made.sections["errors"] = {"rows": result["errors"], "total": wrong + missed}
    made.sections["tables"] = result["tables"]


def _headline(result: Row, made: Page) -> None:
    made.figures.append(("ROUGE-L", result["rouge_l"]))
    made.sections["charts"] = [
        {
            "kind": "bars",
            "title": f"Title-word F1 in {language}",
            "bars": [(name, system["f1"]) for name, system in facts["systems"].items()],
        }
        for language, facts in list(result["languages"].items())[:20]
    ]
    made.sections["headlines"] = result["examples"]
    made.sections["misses"] = result["errors"]
    made.sections["tables"] = result["tables"]
