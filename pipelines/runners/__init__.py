"""Running a pipeline: on this machine, on Flink or on Spark."""
