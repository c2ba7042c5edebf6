import re

import pytest
from hypothesis import settings
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.preprocessing import MinMaxScaler

import swarmsvm
from swarmsvm.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(params=swarmsvm.vector_levels())
def level(request):
    before = swarmsvm.vector_level()
    swarmsvm.set_vector_level(request.param)
    yield request.param
    swarmsvm.set_vector_level(before)


@pytest.fixture
def raw_cancer():
    return load_breast_cancer(return_X_y=True)


@pytest.fixture
def cancer(raw_cancer):
    return MinMaxScaler().fit_transform(raw_cancer[0]), raw_cancer[1]


@pytest.fixture
def wine():
    X, y = load_wine(return_X_y=True)
    return MinMaxScaler().fit_transform(X), y


class CommandLine:
    """Runs `swarmsvm` in this process."""

    def __init__(self, capture):
        self._capture = capture

    def _run(self, arguments):
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        output, self.errors = self._capture.readouterr()
        return status, output

    def __call__(self, *arguments):
        status, output = self._run(arguments)
        assert status == 0, self.errors
        return output

    def fails(self, message, *arguments):
        assert self._run(arguments)[0] != 0
        assert re.fullmatch(f"swarmsvm: error: .*{message}.*\n", self.errors)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return CommandLine(capsys)
