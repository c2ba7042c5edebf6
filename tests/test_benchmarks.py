import json
import sys

from benchmarks.__main__ import main


def test_the_runner_prints_tables_and_writes_json(monkeypatch, capsys, tmp_path):
    report = tmp_path / "report.json"
    options = ["--sets", "wine", "--candidates", "40", "--repeats", "1", "--json", str(report)]
    monkeypatch.setattr(sys, "argv", ["benchmarks", "free-mask", "cores", "agreement", *options])
    main()
    suites = json.loads(report.read_text())["suites"]
    assert suites["free-mask"][0]["largest score difference"] < 0.01
    assert suites["agreement"][-1]["same predictions %"] == 100
    assert "| wine " in capsys.readouterr().out
