"""`python -m tests.engines.dataflow ARGUMENTS` is the command, with this process in place of Dataflow.

Beam's `DataflowRunner` builds each job as a dry run, which asks for no credentials and submits nothing. The
job is described on a line of standard output, and its graph then runs here. Any use of the network is fatal.
"""

import json
import os
import sys
import tempfile

from pipelines.cli import main
from pipelines.runners.startup import import_beam

OUTGOING = ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname")


def refuse_network(event, arguments):
    if event in OUTGOING:
        print(f"the network was used: {event} {arguments}", file=sys.stderr, flush=True)
        os._exit(99)


def stand_in_for_the_service():
    from apache_beam.options.pipeline_options import GoogleCloudOptions
    from apache_beam.portability import python_urns
    from apache_beam.portability.api import beam_runner_api_pb2 as api
    from apache_beam.runners.dataflow import DataflowRunner
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner

    from pipelines.runners import beam_options, stock

    build_job, make_engine = DataflowRunner.run_pipeline, stock.StockEngine.__init__
    collect = stock.StockEngine.collect

    def run_pipeline(runner, pipeline, options):
        job = build_job(runner, pipeline, options).job
        [environment] = job.proto_pipeline.components.environments.values()
        roles = [each.role_payload for each in environment.dependencies]
        cloud = options.view_as(GoogleCloudOptions)
        described = {
            "job": json.loads(job.json()),
            "place": [cloud.project, cloud.region],
            "environment": environment.urn,
            "staged": [api.ArtifactStagingToRolePayload.FromString(each).staged_name for each in roles],
        }
        print(json.dumps(described))
        environment.CopyFrom(api.Environment(urn=python_urns.EMBEDDED_PYTHON))
        return FnApiRunner().run_via_runner_api(job.proto_pipeline, options)

    def collect_from_afar(engine, items, weights, build, folder, files):
        assert folder != tempfile.gettempdir(), "a remote worker cannot reach the launcher's temporary folder"
        return collect(engine, items, weights, build, folder, files)

    DataflowRunner.run_pipeline = run_pipeline
    stock.StockEngine.collect = collect_from_afar
    stock.StockEngine.__init__ = lambda self, name, flags: make_engine(self, name, [*flags, "--dry_run=true"])
    beam_options.is_url = lambda path: True  # These workers do reach a local path.


if __name__ == "__main__":
    sys.addaudithook(refuse_network)
    import_beam()
    stand_in_for_the_service()
    sys.exit(main())
