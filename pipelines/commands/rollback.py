"""`titlecore rollback`. It publishes a copy, so version numbers only grow and a rollback can be undone."""

from dataclasses import replace

from pipelines.console import show
from pipelines.options import Rollback
from titlecore.errors import UsageError
from titlecore.model import inspection
from titlecore.model.store import Store
from transforms.filesystem import BeamFileSystem


def run(options: Rollback) -> None:
    store = Store(options.folder, BeamFileSystem(options.runner.beam_args))
    if not store.numbers():
        raise UsageError(f"no model at {store.folder}")
    with store.updating():
        numbers = store.numbers()
        if options.to is None and len(numbers) < 2:
            raise UsageError(f"the model {store.folder} has only one version")
        old = store.version(numbers[-2] if options.to is None else options.to)
        inspection.verify(store, old)
        new = store.publish(replace(old, command=f"rollback to {old.number}"), options.keep_versions)
    note = f"Version {new.number} of {store.folder} is version {old.number} again."
    show({"model": store.folder, "version": new.number, "tables": [], "notes": [note]}, options.json)
