"""A comparison as tables and notes."""

from typing import Any

from titlecore.records import Row
from titlecore.results.job_output import JobOutput
from titlecore.results.rereading import own_id
from titlecore.tables import table

_DOCUMENTS = {
    "compared": "compared",
    "changed": "changed",
    "only_in_old": "only in old",
    "only_in_new": "only in new",
    "unserved": "unserved",
}
_BY_WORK = ("old", "new", "added", "removed", "moved")
_EXAMPLE = ("work", "change", "span", "offsets", "score", "in context", "document", "source")


def shown(compared: Row, old: JobOutput, new: JobOutput) -> Row:
    """`compared`, with what each output is, and with `tables` and `notes`."""
    outputs = {"old": _output(old), "new": _output(new)}
    documents, spans, works = compared["documents"], compared["spans"], compared["works"]
    made = ([name, *each.values()] for name, each in outputs.items())
    tables = [
        table("outputs", "Outputs", ["", *outputs["old"]], made),
        table("documents", "Documents", [*_DOCUMENTS.values()], [[documents[name] for name in _DOCUMENTS]]),
        table("spans", "Spans in the compared documents", list(spans), [list(spans.values())]),
    ]
    if works:
        rows = ([work["title"], *(work[name] for name in _BY_WORK)] for work in works)
        tables.append(table("works", "Mentions by work, the biggest change first", ["work", *_BY_WORK], rows))
    if examples := [[work["title"], *_example(each)] for work in works for each in work["examples"]]:
        tables.append(table("examples", "Examples", _EXAMPLE, examples))
    return {**outputs, **compared, "tables": tables, "notes": _notes(compared)}


def _output(output: JobOutput) -> Row:
    """`versions` are those that scored its parts, which need not be the one that its last job used."""
    run, options = output.run, output.run["options"]
    versions = sorted({each["model_version"] for each in run["splits"]} - {None})
    return {
        "folder": output.folder.path,
        "model": run["model"]["path"] if run["model"] else "starter",
        "versions": ", ".join(map(str, versions)) or None,
        "method": ", ".join(sorted({each["method"] for each in run["splits"]})) or None,
        "threshold": options["threshold"],
        "documents": run["counters"]["documents"],
    }


def _example(example: Row) -> list[Any]:
    spans, context = [*filter(None, (example["old"], example["new"]))], example["context"]
    return [
        example["change"],
        " → ".join(each["text"] for each in spans),
        f"{spans[0]['field']} " + " → ".join(f"{each['start']}:{each['end']}" for each in spans),
        " → ".join(f"{each['score']:.2f}" for each in spans),
        context and f"{context['left']}⟦{spans[-1]['text']}⟧{context['right']}",
        own_id(example["id"], example["source"]),
        example["source"],
    ]


def _notes(compared: Row) -> list[str]:
    documents, works, notes = compared["documents"], compared["works"], []
    if not documents["compared"]:
        notes.append("No document was tagged in both outputs, so nothing was compared.")
    elif not documents["changed"]:
        notes.append("The compared documents have the same spans in both outputs.")
    if len(works) < compared["changed_works"]:
        notes.append(
            f"Changed works shown: {len(works):,} of {compared['changed_works']:,}. --top shows more."
        )
    if count := documents["unserved_in_one"]:
        notes.append(f"Unserved documents that one of the two jobs did serve: {count:,}.")
    if count := documents["from_other_content"]:
        notes.append(
            f"Compared documents whose input was not the same for both jobs: {count:,}. "
            "Their texts may differ too."
        )
    if any(not each["context"] for work in works for each in work["examples"]):
        notes.append(
            "An example has no context if its row has no text, and its input is gone or has changed."
        )
    return notes
