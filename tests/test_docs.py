"""Runs the examples in README.md and docs/, and follows their links.

Each page runs in an empty folder, its `sh` and `python` blocks in order. Its Python blocks share their names.
Comments just above a block change what is done with it:

    <!-- skip: reason -->   do not run it
    <!-- file: name -->     write it to that file
    <!-- exit: 1 -->        a shell block that must end with this status
    <!-- output -->         the block before must have printed these lines, in order; "..." is any text

Two more hold for the whole page, wherever they stand:

    <!-- needs: iverilog module:onnx -->   programs and modules without which the page is skipped
    <!-- copy: specs -->                   files or folders of the repository to start with
"""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sysconfig
import textwrap
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())

FENCE = re.compile(
    r"(?P<comments>(?:^ *<!--.*-->\s*\n)*)"
    r"^ *(?P<fence>`{3,})(?P<language>\w*).*\n(?P<body>(?:.*\n)*?) *(?P=fence) *$",
    re.MULTILINE,
)
DIRECTIVE = re.compile(r"<!-- *(\w+)(?:: *(.*?))? *-->")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|(?:src|href)=\"([^\"]+)\"|^\[[^]]+\]: +(\S+)", re.MULTILINE)


@dataclass
class Block:
    line: int
    language: str
    body: str
    directives: dict


def blocks_of(text):
    return [
        Block(
            text.count("\n", 0, match.start("body")) + 1,
            match["language"],
            textwrap.dedent(match["body"]),
            dict(DIRECTIVE.findall(match["comments"])),
        )
        for match in FENCE.finditer(text)
    ]


def page_words(text, directive):
    return [word for name, words in DIRECTIVE.findall(text) if name == directive for word in words.split()]


def run_shell(block, place):
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", block.body],
        env=os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=900,
    )
    story = f"{place}\n{block.body}\n{result.stdout}"
    assert result.returncode == int(block.directives.get("exit", 0)), story
    assert "Traceback (most recent call last)" not in result.stdout, story
    return result.stdout


def run_python(block, page, names):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile("\n" * (block.line - 1) + block.body, str(page), "exec"), names)
    return printed.getvalue()


def check_output(block, printed, place):
    lines = iter(printed.splitlines())
    for shown in block.body.splitlines():
        pattern = ".*".join(map(re.escape, shown.rstrip().split("...")))
        found = shown.strip() in ("", "...") or any(re.fullmatch(pattern, line.rstrip()) for line in lines)
        assert found, f"{place} shows {shown!r}, and the block before it printed:\n{printed}"


def run_page(page):
    names, printed = {"__name__": "__main__"}, ""
    for block in blocks_of(page.read_text(encoding="utf-8")):
        place = f"{page.name}:{block.line}"
        unknown = set(block.directives) - {"skip", "file", "exit", "output", "needs", "copy"}
        assert not unknown, f"{place} has an unknown directive"
        if "skip" in block.directives:
            assert block.directives["skip"], f"{place} is skipped without a reason"
        elif "file" in block.directives:
            path = Path(block.directives["file"])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.body, encoding="utf-8")
        elif "output" in block.directives:
            check_output(block, printed, place)
        elif block.language in ("sh", "bash"):
            printed = run_shell(block, place)
        elif block.language == "python":
            printed = run_python(block, page, names)


def anchors_of(page):
    headings = re.findall(r"^#+ +(.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    broken = []
    for link in ("".join(groups) for groups in LINK.findall(prose)):
        if re.match(r"[a-z]+:", link):
            continue
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors_of(target)):
            broken.append(link)
    return broken


@each_page
def test_examples_run(page, need, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for word in ["bash", *page_words(text, "needs")]:
        need(module=word.removeprefix("module:")) if word.startswith("module:") else need(word)
    for name in page_words(text, "copy"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    run_page(page)


@each_page
def test_links_resolve(page):
    assert broken_links(page) == []


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nfalse\ntrue\n```\n",
        "```sh\nfalse | cat\n```\n",
        "<!-- exit: 2 -->\n```sh\ntrue\n```\n",
        "- in a list\n\n  ```python\n  assert 1 == 2\n  ```\n",
        "```python\nprint(12)\n```\n\n<!-- output -->\n```text\n1\n```\n",
        "<!-- skipp: misspelt -->\n```text\n```\n",
    ],
)
def test_a_wrong_page_fails(text, need, tmp_path, monkeypatch):
    need("bash")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(AssertionError):
        run_page(tmp_path / "page.md")


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`\n[1](#a-b) [2](page.md#c) ![3](no.png) [4](https://example.org) `x[0](y)`\n")
    assert broken_links(page) == ["page.md#c", "no.png"]
