PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
SAMPLE := titlecore/demo
BEAMS := 2.75.0 2.78.0

.PHONY: demo test test-bounds test-slow test-data test-runners test-beams test-neural lint bench bench-smoke wheel clean

demo: .venv/.installed
	$(BIN)/titlecore demo

test: $(READY)
	$(BIN)/pytest -q -m "not (real_data or slow or stores or engines or neural)"

# The kernel tests again, compiled so that an index out of bounds raises an error.
test-bounds: $(READY)
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -m kernels

# Kills, packaging, the browser and the docs' examples.
test-slow: $(READY)
	$(BIN)/pytest -q -m "slow and not (real_data or stores or engines)"

# Accuracy on real corpora, which TITLECORE_DATA names.
test-data: $(READY)
	$(BIN)/pytest -q -m "real_data and not (stores or engines)"

# Embedded Flink and Spark (Java 17, Maven), Prism, and the file servers of .ci/install-stores.
test-runners: $(READY)
	$(BIN)/pytest -q -m "engines or stores"

# The oldest and the newest Beam: the direct runner, the transforms, and the jobs that Dataflow would be given.
test-beams: $(BEAMS:%=test-beam-%)

test-beam-%: .venv/beam-%/.ready
	$(<D)/bin/python -m pytest -q -m "not (slow or stores)" -k "not (flink or spark or prism)" \
		tests/pipelines/runners tests/transforms tests/engines/test_same_results.py

# The pretrained encoder, which is downloaded from the Hugging Face hub.
test-neural: .venv/neural/.ready
	OMP_NUM_THREADS=1 $(<D)/bin/python -m pytest -q -m neural tests/titlecore/tagging/neural

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks.speed $(ARGS)

# Only shows that the benchmark runs. Its figures mean nothing.
bench-smoke: $(READY)
	$(BIN)/python -m benchmarks.speed summaries headlines start-up --summaries 500 --runs 1 \
		--text $(SAMPLE)/summaries.jsonl --headlines $(SAMPLE)/news.jsonl

wheel: $(READY)
	$(BIN)/pip wheel -q --no-deps -w dist .

clean:
	rm -rf build dist demo-output
	find titlecore transforms pipelines -name __pycache__ -prune -exec rm -rf {} +

.venv/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

$(READY): .venv/.installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

# Holds only what that Beam needs in another version, and borrows the rest from .venv.
.PRECIOUS: .venv/beam-%/.ready
.venv/beam-%/.ready: $(READY)
	$(BIN)/python -m venv --clear --without-pip $(@D)
	echo $(CURDIR)/.venv/lib/*/site-packages > "$$(echo $(@D)/lib/*/site-packages)/borrowed.pth"
	$(@D)/bin/python -m pip install -q --no-compile --no-warn-conflicts "apache-beam[gcp]==$*"
	touch $@

# Holds only the extra `neural`, so that all other checks show that they can do without it.
.venv/neural/.ready: $(READY)
	$(BIN)/python -m venv --clear --without-pip $(@D)
	echo $(CURDIR)/.venv/lib/*/site-packages > "$$(echo $(@D)/lib/*/site-packages)/borrowed.pth"
	$(@D)/bin/python -m pip install -q --no-compile -e ".[neural]"
	touch $@
