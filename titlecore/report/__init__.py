"""One self-contained HTML page for a job, an evaluation or a model."""
