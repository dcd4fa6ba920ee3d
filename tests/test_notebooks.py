"""The conventions of book/contributing.md, held for every chapter."""

import ast
import re

import pytest
import yaml
from papermill import inspect_notebook

from nbsupport.publishing.cells import EXERCISE, PARAMETERS, code_cells, tagged, tags
from nbsupport.publishing.chapters import all_chapters, drawn_pages
from nbsupport.publishing.editions import plan
from nbsupport.publishing.tidy import tidy
from nbsupport.resources import ROOT


def each(chapters):
    return pytest.mark.parametrize("chapter", chapters, ids=lambda chapter: chapter.name)


def calls(notebook, name):
    nodes = (node for cell in code_cells(notebook) for node in ast.walk(ast.parse(cell.source)))
    return [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == name]


@each(all_chapters() + drawn_pages())
def test_it_is_committed_tidy_and_as_plain_markdown(chapter):
    notebook = chapter.read()
    assert notebook == tidy(notebook), "run make format"
    assert notebook.cells[0].source.startswith("# ")
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            assert not re.search(r"```\{|:::|\{\w+\}`|^\(\S+\)=", cell.source, re.MULTILINE)
        else:
            assert max(map(len, cell.source.splitlines())) <= 80


@each(all_chapters())
def test_its_parameters_are_declared_explained_and_checked(chapter):
    notebook, parameters = chapter.read(), chapter.parameters
    assert tagged(notebook, PARAMETERS) == code_cells(notebook)[:1]
    assert "start(" in code_cells(notebook)[1].source
    assert "seed" in parameters
    assert parameters.keys() & {"dataset", "species"}
    assert inspect_notebook(chapter.path).keys() == parameters.keys()
    for parameter in parameters.values():
        assert parameter.help
        parameter.check(parameter.default)


@each(all_chapters())
def test_it_ends_with_three_solved_exercises_and_references(chapter):
    notebook = chapter.read()
    letters = {"exercise": "E", "stub": "t", "solution": "s", "check": "c", "references": "R"}
    shape = "".join(
        next((letters[tag] for tag in tags(cell) if tag in letters), "-") for cell in notebook.cells
    )
    assert re.fullmatch(r"-+(Es+|Et+s+cs*){3,}R", shape)
    assert "t" in shape
    for number, cell in enumerate(tagged(notebook, EXERCISE), 1):
        assert cell.source.startswith(f"### Exercise {number}: ")


@each(all_chapters())
def test_its_figures_go_through_show(chapter):
    notebook = chapter.read()
    assert not calls(notebook, "plt.show")
    assert any("alt" in {word.arg for word in call.keywords} for call in calls(notebook, "show"))


def test_the_contents_and_the_editions_cover_every_chapter():
    toc = yaml.safe_load((ROOT / "_toc.yml").read_bytes())
    files = [entry["file"] for part in toc["parts"] for entry in part["chapters"]]
    for edition in ("starter", "paper", "human"):
        names = [f"nbs/{job.chapter.name}" for job in plan(edition).published]
        assert names == [file for file in files if file.startswith("nbs/")]
