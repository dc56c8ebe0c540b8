"""The Beam jobs. Each plans its splits, runs its pipelines in a `Session`, and writes `run.json` last."""
