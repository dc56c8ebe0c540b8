"""The files that Spark, Hadoop, Hive, Dask and Hugging Face's `datasets` leave beside their data."""

import re

# A file or folder with such a name is never data.
_NAMES = re.compile(
    r"_(?:SUCCESS|temporary|(?:common_|spark_)?metadata|(?:committed|started)_\w+|delta_log)"
    r"|_(?:task_)?tmp\.[-\d].*|_impala_insert_staging"
    r"|dataset_(?:info|dict)\.json|Thumbs\.db|desktop\.ini"
)
_SUSPECT = re.compile(r"/(?:_|dataset_|Thumbs\.db|desktop\.ini|state\.json|cache-)")  # Any of those below.
_PART = re.compile(
    r"(.*?/)(?:[^/=]+=[^/]*/)*(?:(?:part[-.](?:[mr]-)?|\d{6}_|bucket_)\d[^/]*|[^/]*\.parq(?:uet)?)"
)


def among(paths: list[str], depth: int = 0) -> set[str]:
    """Those of `paths` that are no data. The first `depth` steps of each were named by the user."""
    if not (suspects := [path for path in paths if _SUSPECT.search(f"/{path}")]):
        return set()
    tables = {found[1] for path in paths if (found := _PART.fullmatch(f"/{path}"))}
    datasets = {
        path.removesuffix("dataset_info.json") for path in paths if path.endswith("dataset_info.json")
    }

    def is_aside(path: str) -> bool:
        steps = path.split("/")
        if any(map(_NAMES.fullmatch, steps[depth:])):
            return True
        if path.removesuffix(steps[-1]) in datasets:
            return steps[-1] == "state.json" or steps[-1].startswith("cache-")
        # Beside a table's parts, Spark reads no name that starts with _, unless it is a partition's.
        return any(
            step.startswith("_") and "=" not in step and "/".join(["", *steps[:at], ""]) in tables
            for at, step in enumerate(steps[depth:], depth)
        )

    return set(filter(is_aside, suspects))
