"""The report of a model's newest version."""

import os

from titlecore.model import inspection, parts
from titlecore.model.store import Store
from titlecore.report import jobs, works
from titlecore.report.page import MOST_WORKS, Page, options_table
from titlecore.results.folder import OutputFolder
from titlecore.storage import join
from titlecore.tagging import tables
from titlecore.tagging.languages import LANGUAGES


def page(store: Store) -> Page:
    version = store.version()
    facts = inspection.describe(store, version)
    created = version.created.replace("T", " ").replace("Z", " UTC")
    made = Page(
        "model", os.path.basename(store.folder), f"version {version.number} · {version.command} · {created}"
    )
    made.alerts += facts["notes"]
    made.figures.append(("documents", version.documents))
    tagging = list(map(parts.tables, LANGUAGES))
    for name in ("lexicon_titles", "catalogue_titles", "labelled_titles"):
        if counts := [facts[part][name] for part in tagging if facts[part]]:
            made.figures.append((name.replace("_", " "), sum(counts)))
    made.figures.append(("learned methods", facts["trained"]))
    if lexicon := tables.lexicon(*(store.arrays(version, part) for part in tagging)):
        rows = [{"title": title, "documents": documents} for title, documents in lexicon[:MOST_WORKS]]
        note = works.among(len(rows), len(lexicon), "titlecore export lexicon has them all")
        made.sections["works"] = works.section(rows, note, "Title lexicon")
    made.sections["tables"] = facts["tables"]
    if store.files.info(join(store.folder, "run.json")):
        folder = OutputFolder(store.folder, store.files)
        run = folder.run()
        if run["error"]:
            made.alerts.append(f"The last update did not succeed: {run['error']}")
        made.sections["rejects"] = jobs.rejects(folder, run.get("counters", {}))
        made.sections["details"] = [options_table(run)]
    return made
