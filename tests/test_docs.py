import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = {
    page.name: re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}


@pytest.mark.parametrize("page", [name for name, examples in PAGES.items() if examples])
def test_the_examples_run_and_print(page, capsys):
    names = {}
    for example in PAGES[page]:
        exec(example, names)
        assert capsys.readouterr().out
