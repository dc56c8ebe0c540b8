"""Importing Beam is most of a small job's time. This makes it quick and quiet."""

import gc
import importlib
import logging
import sys

# Beam imports these if it can, and manages without.
_CONNECTORS = ("apache_beam.io.azure.blobstoragefilesystem", "apache_beam.io.gcp.bigquery")
_UNUSED = ("bson", "boto3", "pandas", "pyarrow", *_CONNECTORS)


def import_beam() -> None:
    """For a process that runs only our jobs, since Beam is left without data frames and most connectors.

    Call it before anything else imports Beam; later it does nothing.
    """
    if "apache_beam" in sys.modules:
        return
    hidden = [name for name in _UNUSED if name not in sys.modules]
    silence = logging.NullHandler()
    collecting = gc.isenabled()
    logging.getLogger().addHandler(silence)
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    gc.disable()
    try:
        importlib.import_module("apache_beam")
    finally:
        gc.freeze()  # Modules live to the end, so no collection need visit them, not even that at exit.
        if collecting:
            gc.enable()
        for name in hidden:
            del sys.modules[name]
        logging.getLogger().removeHandler(silence)
