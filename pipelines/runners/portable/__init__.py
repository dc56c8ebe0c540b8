"""`--runner flink`, `spark` and `prism`: a job server as a child process, and Python workers for it."""
