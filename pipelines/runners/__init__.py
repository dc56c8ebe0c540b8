"""Running a pipeline: on this machine, on a job server, or on Dataflow."""
