"""A pipeline with every kind of step that the jobs use, which each engine must run alike."""

from pathlib import PurePath

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import AsList, AsSingleton, TaggedOutput


def build(numbers):
    def part(number):
        Metrics.counter("test", "numbers").inc()
        yield TaggedOutput("odd", number) if number % 2 else number

    parted = numbers | beam.FlatMap(part).with_outputs("odd", "none", main="even")
    # Flink and Spark flatten only collections that share a coder.
    more = numbers.pipeline | beam.Create([100, 101]) | beam.Map(int).with_output_types(object)
    joined = (parted.even, parted.odd, parted.none, more) | "Join" >> beam.Flatten() | beam.Reshuffle()
    sums = joined | beam.Map(lambda n: (n % 3, n)) | beam.CombinePerKey(sum)
    total = sums | beam.Values() | beam.CombineGlobally(sum)
    groups = parted.odd | beam.Map(lambda n: (n % 4, n)) | beam.GroupByKey()
    sizes = groups | beam.MapTuple(lambda key, group: (key, len(list(group))))
    summary = (
        numbers.pipeline
        | beam.Impulse()
        | beam.Map(
            lambda _, total, sizes, none: {"total": total, "sizes": sorted(sizes), "none": list(none)},
            AsSingleton(total),
            AsList(sizes),
            AsList(parted.none),
        )
    )
    twins = parted.even | beam.Map(lambda _, summary: PurePath(str(summary["total"])), AsSingleton(summary))
    untyped = [
        each | f"Any {n}" >> beam.Map(lambda x: x).with_output_types(object)
        for n, each in enumerate((sums, summary, twins))
    ]
    return untyped | "Outputs" >> beam.Flatten()


def check(session, scratch):
    summary = {"total": 246, "sizes": [(1, 3), (3, 2)], "none": []}
    expected = [(0, 18), (1, 112), (2, 116), summary, *[PurePath("246")] * 5]
    found = session.run(range(10), build, scratch=str(scratch))
    assert sorted(found, key=repr) == sorted(expected, key=repr)
    assert list(scratch.iterdir()) == []
