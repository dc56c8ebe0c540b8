"""The jobs, the runners and the command line. The commands are the public interface."""
