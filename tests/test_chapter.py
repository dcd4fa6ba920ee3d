import os
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from matplotlib import rc_context
from traitlets.config import Config

from nbsupport import chapter
from nbsupport.chapter import collect

DECLARED = 'dataset: str = "starter"\nsteps: int = 3\nquick: bool = True\nout_dir: str = ""'
BODY = """\
import pandas as pd
from nbsupport.chapter import record, start
start(steps=(1, 9))
record("walk", pd.DataFrame({"share": [1 / (steps - 2)]}))
"""


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs cells as papermill would: the declared parameters, then the injected ones."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(chapter, "_set_look", lambda: None)
    # The shell puts its own in place of this, after which no process could be spawned.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell.instance(config=Config(HistoryManager={"hist_file": ":memory:"}))

    def cells(injected, declared=DECLARED, body=(BODY,)):
        for source in (declared, f"# Parameters\n{injected}\n", *body):
            result = shell.run_cell(source, store_history=True)
        return result.error_in_exec

    with rc_context():
        yield cells
    chapter._connections.close()
    shell.reset()
    InteractiveShell.clear_instance()


@pytest.mark.parametrize(
    ("injected", "message"),
    [
        ("step = 3", "Did you mean 'steps'?"),
        ("steps = 10", "'steps' must be at least 1 and at most 9"),
        ('quick = "false"', "-p quick False"),
        ('dataset = "yest"', "Did you mean 'yeast'?"),
    ],
)
def test_plain_papermill_is_checked(run, injected, message):
    assert message in str(run(injected))


def test_tables_are_written_only_to_an_explicit_folder(run, tmp_path):
    assert run("steps = 4") is None
    assert not list(tmp_path.iterdir())
    run('steps = 4\nout_dir = "sweep"')
    run('steps = 2\nout_dir = "sweep"')
    table = collect("sweep", "walk")
    assert table[["steps", "share"]].to_numpy().tolist() == [[4, 0.5]]
    assert "steps=2, quick=True) failed: ZeroDivisionError" in table.attrs["failed"][0]


def test_the_cluster_parameter_sends_later_cells_work_to_the_workers(run, cluster):
    body = (
        "import os, joblib, pandas as pd\nfrom nbsupport.chapter import record, start\nstart()",
        "found = joblib.Parallel()(joblib.delayed(os.getpid)() for _ in range(4))\n"
        'record("walk", pd.DataFrame({"process": found}))',
    )
    declared = 'cluster: str = ""\nout_dir: str = ""'
    assert run(f'cluster = "{cluster}"\nout_dir = "there"', declared, body) is None
    assert run('out_dir = "here"', declared, body) is None
    there, here = (collect(folder, "walk") for folder in ("there", "here"))
    assert set(here["process"]) == {os.getpid()}
    assert os.getpid() not in set(there["process"])
    assert there["run"].equals(here["run"])
