"""`titlecore inspect`."""

from pipelines.console import show
from pipelines.options import Inspect
from titlecore.model import inspection
from titlecore.model.store import Store
from transforms.filesystem import BeamFileSystem


def run(options: Inspect) -> None:
    store = Store(options.folder, BeamFileSystem(options.runner.beam_args))
    version = store.version(options.model_version)
    if options.since is not None:
        show(inspection.difference(store, store.version(options.since), version), options.json)
        return
    checked = inspection.verify(store, version)
    result = inspection.describe(store, version)
    result["notes"].append(f"Version {version.number}: the checksums of all {checked:,} files are right.")
    show(result, options.json)
