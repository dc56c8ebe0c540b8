"""`titlecore merge`."""

from pipelines.console import plural, show
from pipelines.options import Merge
from titlecore.model import inspection
from titlecore.model.merging import merge
from titlecore.model.store import Store
from transforms.filesystem import BeamFileSystem


def run(options: Merge) -> None:
    files = BeamFileSystem(options.runner.beam_args)
    target = Store(options.model, files)
    version = merge([Store(folder, files) for folder in options.inputs], target, options.keep_versions)
    notes = [f"Version {version.number} of {target.folder} has {plural(version.documents, 'document')}."]
    notes += inspection.notes(target, version, target.state(version))
    show({"model": target.folder, "version": version.number, "tables": [], "notes": notes}, options.json)
