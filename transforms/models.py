"""One mapping of a model for each process, however many DoFns and threads use it."""

import threading

from titlecore.model.loaded import Scorers
from titlecore.model.store import Store, Version

_KEPT = 4
_lock = threading.Lock()
_mapped: dict[tuple[str, ...], Scorers] = {}


def mapped(store: Store | None, version: Version | None) -> Scorers:
    key = (store.folder, version.model, str(version.number)) if store and version else ()
    with _lock:
        if key not in _mapped:
            _mapped[key] = Scorers(store, version)
            if len(_mapped) > _KEPT:
                del _mapped[next(iter(_mapped))]
        return _mapped[key]
