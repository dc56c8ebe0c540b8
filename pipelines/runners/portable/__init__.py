"""`--runner flink` and `--runner spark`: Beam's Java job server, and Python workers for the engines."""
