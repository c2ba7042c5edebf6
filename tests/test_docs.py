"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import swarmsvm

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_the_examples_run_and_print(page, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in blocks(page, "python"):
        exec(example, names)
        assert capsys.readouterr().out


def test_the_commands_run(cli):
    for line in blocks(ROOT / "docs" / "cli.md", "sh")[0].splitlines():
        cli(*shlex.split(line)[1:])
    assert len(Path("labels.csv").read_text().splitlines()) == 570


@pages_with("cpp")
def test_cpp_excerpts_are_from_the_programs_that_ci_runs(page):
    programs = "".join(path.read_text() for path in (ROOT / "examples" / "cpp").glob("*.cpp"))
    for excerpt in "// ...".join(blocks(page, "cpp")).split("// ..."):
        assert "".join(excerpt.split()) in "".join(programs.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_api_page_has_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text()
    for name in swarmsvm.__all__:
        assert getattr(swarmsvm, name).__doc__
        assert f"`{name}`" in page
