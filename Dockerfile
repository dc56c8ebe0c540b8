# The worker image for Flink, Spark and Dataflow; see docs/deploying.md.
# Both versions must be the launcher's own:
#   docker build --build-arg PYTHON_VERSION=3.11 --build-arg BEAM_VERSION=2.77.0 -t titlecore-worker .
ARG PYTHON_VERSION=3.11
ARG BEAM_VERSION=2.77.0

FROM apache/beam_python${PYTHON_VERSION}_sdk:${BEAM_VERSION} AS beam

FROM python:${PYTHON_VERSION}-slim AS build
ARG BEAM_VERSION
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY titlecore titlecore
COPY transforms transforms
COPY pipelines pipelines
RUN pip wheel --no-cache-dir --wheel-dir /wheels ".[gcs,s3]" "apache-beam==${BEAM_VERSION}"

FROM python:${PYTHON_VERSION}-slim
RUN --mount=from=build,source=/wheels,target=/wheels \
    pip install --no-cache-dir --no-index /wheels/*.whl \
    && useradd --create-home worker
COPY --from=beam /opt/apache/beam /opt/apache/beam
USER worker
WORKDIR /home/worker
ENV OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 \
    NUMBA_CACHE_DIR=/home/worker/.cache/numba \
    RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
# Compiles the loops now, which every new container would otherwise do. On x86-64 the code suits any node with AVX2.
RUN titlecore warm-up $([ "$(uname -m)" = x86_64 ] && echo --portable)
ENTRYPOINT ["/opt/apache/beam/boot"]
