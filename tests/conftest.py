"""Tests run on two CPU devices, or on HINTJAX_TEST_PLATFORM's, and share two small trained workdirs."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import jax
import pytest
import threadpoolctl

import tests.shapes  # first, since it checks only what is imported after it
from hintjax.cli import main
from hintjax.encoders.hub import E5, MINILM, HubError, pretrained_file
from tests.reviews import LSTM_FLAGS, TINY, as_flags, write_reviews
from tests.tiny_bert import write_tiny_bert, write_tiny_encoder

ROOT = Path(__file__).parents[1]
PLATFORM = os.environ.get("HINTJAX_TEST_PLATFORM", "cpu")

os.environ["JAX_PLATFORMS"] = PLATFORM
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # several processes share a GPU
os.environ["JAX_COMPILATION_CACHE_DIR"] = str(ROOT / ".pytest_cache" / "compiled")
if PLATFORM == "cpu":  # the models are tiny, so compiling takes longer than running
    os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"
    jax.config.update("jax_disable_most_optimizations", True)
    if jax.__version_info__ < (0, 11):  # XLA aborts on a flag that it does not know
        os.environ["XLA_FLAGS"] = "--xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1"
else:  # so that the tolerances hold under TF32
    os.environ["JAX_DEFAULT_MATMUL_PRECISION"] = "highest"
    jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_platforms", PLATFORM)
jax.config.update("jax_num_cpu_devices", 2)
jax.config.update("jax_compilation_cache_dir", os.environ["JAX_COMPILATION_CACHE_DIR"])
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)

# For speed. Workers that share cores spend much of their time in each other's thread pools.
if "PYTEST_XDIST_WORKER" in os.environ and hasattr(os, "sched_setaffinity"):
    worker, workers = int(os.environ["PYTEST_XDIST_WORKER"][2:]), int(os.environ["PYTEST_XDIST_WORKER_COUNT"])
    if cores := sorted(os.sched_getaffinity(0))[worker::workers]:
        os.sched_setaffinity(0, cores)
        threadpoolctl.threadpool_limits(len(cores))
# Also for speed: pytest's stacks are deep, and tracing makes many objects that live on.
os.environ["JAX_TRACEBACK_IN_LOCATIONS_LIMIT"] = "0"
jax.config.update("jax_traceback_in_locations_limit", 0)
gc.set_threshold(100_000, 20, 20)

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_runtest_setup():
    tests.shapes.calls.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Where everything is installed, as in CI, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("HINTJAX_REQUIRE_ALL") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Skipped, under HINTJAX_REQUIRE_ALL: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """The ledger of outputs stays out of the home folder. A run's workers share the shipped texts' vectors."""
    cache, base = tmp_path_factory.mktemp("cache"), tmp_path_factory.getbasetemp()
    os.environ["HINTJAX_CACHE_DIR"] = str(cache)
    if "PYTEST_XDIST_WORKER" in os.environ:
        (base.parent / "written").mkdir(exist_ok=True)
        (cache / "written").symlink_to(base.parent / "written")


@pytest.fixture(scope="session")
def reviews(tmp_path_factory):
    return write_reviews(tmp_path_factory.mktemp("data") / "reviews.jsonl", 300)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny(tiny_encoder):
    """The settings that tests use by default: the recipe that people get, on a tiny encoder."""
    return TINY | {"model.pretrained": str(tiny_encoder)}


@pytest.fixture(scope="session")
def tiny_flags(tiny):
    return as_flags(tiny)


@pytest.fixture(scope="session")
def workdir(tmp_path_factory, reviews, tiny_flags):
    """Do not change it: copy it."""
    path = tmp_path_factory.mktemp("runs") / "tiny"
    assert main(["train", f"--data={reviews}", f"--workdir={path}", *tiny_flags]) == 0
    return path


@pytest.fixture(scope="session")
def lstm_workdir(tmp_path_factory, reviews):
    """For tests of the lstm recipe, the training loop and checkpoints. Do not change it: copy it."""
    path = tmp_path_factory.mktemp("runs") / "lstm"
    assert main(["train", f"--data={reviews}", f"--workdir={path}", *LSTM_FLAGS]) == 0
    return path


@pytest.fixture(scope="session")
def minilm():
    return downloaded(MINILM)


@pytest.fixture(scope="session")
def default_encoders():
    return downloaded(E5), downloaded(MINILM)


def downloaded(name):
    """The name of a model on the hub, once its files are in the cache."""
    try:
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            pretrained_file(name, file)
    except HubError as error:
        pytest.skip(f"needs a model from the hub: {error}")
    return name


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return write_tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def spawn():
    """Starts Python with these arguments, and kills what is still running when the test ends."""
    started = []

    def start(*arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
