"""`python -m pipelines.runners.jvm` prints the JVM options for a cluster's nodes."""

from pipelines.runners.portable.jvm import jvm_options

if __name__ == "__main__":
    print(*jvm_options("java"))
