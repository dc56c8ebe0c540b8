"""The table of commands. A command's module has `run(options)`, and is imported only when it is called."""

from pipelines import options, result_options

# Each command's options, and its module in this package.
COMMANDS: dict[str, tuple[type[options.Command], str]] = {
    "ingest": (options.Ingest, "score"),
    "count": (options.Count, "count"),
    "train": (options.Train, "count"),
    "tag": (options.Tag, "score"),
    "headline": (options.Headline, "score"),
    "evaluate tag": (options.EvaluateTag, "evaluate"),
    "evaluate headline": (options.EvaluateHeadline, "evaluate"),
    "explain tag": (options.ExplainTag, "explain"),
    "explain headline": (options.ExplainHeadline, "explain"),
    "report": (result_options.Report, "report"),
    "index": (result_options.Index, "index"),
    "works": (result_options.Works, "works"),
    "mentions": (result_options.Mentions, "works"),
    "diff": (result_options.Diff, "diff"),
    "export lexicon": (result_options.ExportLexicon, "export"),
    "export bio": (result_options.ExportBio, "export"),
    "export label-studio": (result_options.ExportLabelStudio, "export"),
    "export csv": (result_options.ExportCsv, "export"),
    "inspect": (options.Inspect, "inspect"),
    "rollback": (options.Rollback, "rollback"),
    "merge": (options.Merge, "merge"),
    "warm-up": (options.WarmUp, "warm_up"),
    "demo": (options.Demo, "demo"),
}

# The first words of the commands that have two.
FAMILIES = {
    "evaluate": "Measure tagging or headlines against known answers.",
    "explain": "Show the reasons for a text's tags or headline.",
    "export": "Write results or a lexicon in the forms that other tools read.",
}
