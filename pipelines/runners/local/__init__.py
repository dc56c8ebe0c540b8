"""`--runner direct`: worker processes on this machine, which Beam's own engine feeds through pipes."""
