"""A worker behind a launcher, as in a Windows venv, whose python.exe starts the real one."""

import os
import pickle
import subprocess
import sys
import time

import psutil
import pytest

from adhoc.model.folders import cache_folder
from adhoc.model.settings import Settings

LAUNCHER = "import subprocess, sys; sys.exit(subprocess.call([sys.executable, *sys.argv[1:]]))"


@pytest.fixture
def launcher():
    command = [sys.executable, "-c", LAUNCHER, "-m", "adhoc.engine.worker_main"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process


def send(launcher, message):
    launcher.stdin.write(pickle.dumps(message))
    launcher.stdin.flush()


def call(launcher, function, *arguments):
    send(launcher, (function, arguments))
    succeeded, result = pickle.load(launcher.stdout)
    assert succeeded
    return result


def test_it_lives_on_and_uses_the_settings_that_it_is_sent(launcher, tmp_path):
    send(launcher, Settings(cache_dir=tmp_path))
    call(launcher, time.sleep, 0.6)
    assert call(launcher, os.getppid) == launcher.pid
    assert call(launcher, cache_folder) == tmp_path


def test_it_ends_in_the_middle_of_a_call_when_its_pipe_closes(launcher):
    worker = psutil.Process(call(launcher, os.getpid))
    send(launcher, (time.sleep, (3600,)))
    launcher.stdin.close()
    launcher.wait(60)
    assert not worker.is_running()
