"""A real `dask scheduler` and real `dask worker`s, which listen on loopback only."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import psutil
from distributed import Client

from tests.scan.archive import wait_for

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def _dask(*arguments, **environment):
    command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
    with psutil.Popen(command, env=os.environ | environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


@contextmanager
def dask_scheduler(folder):
    """Gives its address."""
    file = folder / "scheduler.json"
    with _dask("scheduler", "--port", 0, "--scheduler-file", file):
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield json.loads(file.read_text())["address"]


def dask_worker(address, folder, threads=1, **environment):
    options = ["--no-nanny", "--nthreads", threads, "--local-directory", folder]
    return _dask("worker", address, *options, **environment)


def wait_for_workers(address, count):
    with Client(address, set_as_default=False) as client:
        wait_for(lambda: len(client.nthreads()) == count)
