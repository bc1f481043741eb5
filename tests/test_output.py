"""The output folder, when things go wrong."""

import errno
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kajiya
import pdfs
from campaigns import COMMAND, EXAMPLES, NVS, make, run

WEAR = "Who | Action | Item | Amount\nAiko | wear | Katana | 5"
RENAMED = {"characters": NVS["characters"].replace("Jiro", "Goro"), "ledger": WEAR}

# A real run, which dies without a chance to tidy up just before its nth file is put in place.
KILLER = """
import os, sys
from kajiya.cli import main
left = int(sys.argv.pop(1))
def hook(event, arguments):
    global left
    if event == "os.rename" and ".kajiya-part" in str(arguments[0]):
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
if __name__ == "__main__":
    sys.addaudithook(hook)
    main()
"""


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """A folder after one night, and what its pages are once the workbook has changed."""
    folder = tmp_path_factory.mktemp("versions")
    make(folder / "old", NVS)
    assert run("nightly", "campaign.xlsx", "--date", "2026-01-01", cwd=folder / "old").returncode == 0
    new = pdfs.tree(make(folder / "new", NVS, **RENAMED).build())
    return folder / "old", pdfs.tree(folder / "old/output"), new


def pages(out):
    return {name: data for name, data in pdfs.tree(out).items() if not name.startswith("nightly")}


@pytest.mark.parametrize("moment", [1, 3, 7, 13, "archive"])
def test_a_killed_run_leaves_whole_files_and_the_next_mends_the_rest(tmp_path, versions, moment):
    source, old, new = versions
    folder = shutil.copytree(source, tmp_path / "game")
    make(folder, NVS, **RENAMED)
    changed = sum(old.get(name) != data for name, data in new.items())
    nth = (
        changed + 4 if moment == "archive" else moment
    )  # after the manifest, twice, and the campaign's record
    arguments = ["nightly", "campaign.xlsx", "--date", "2026-01-02"]
    killed = subprocess.run(
        [sys.executable, "-c", KILLER, str(nth), *arguments], cwd=folder, capture_output=True, timeout=120
    )
    # Its pipes have closed, so its workers have gone too.
    assert killed.returncode not in (0, 1, 2, 3)
    for name, data in pdfs.tree(folder / "output").items():
        assert ".kajiya-part" in name or data in (old.get(name), new.get(name)), name
    assert not (folder / "output/nightly/2026-01-02").exists()

    assert run(*arguments, cwd=folder).returncode == 0
    assert pages(folder / "output") == new
    assert sorted(path.name for path in (folder / "output/nightly").iterdir()) == ["2026-01-01", "2026-01-02"]


def test_the_second_of_two_runs_exits_3(campaign):
    folder = campaign().path.parent
    pause = "import sys; from kajiya.cli import main; sys.addaudithook(lambda e, a: e == 'os.rename' and 'manifest' in str(a) and sys.stdin.read()); main()"
    with subprocess.Popen(
        [sys.executable, "-c", pause, "build", "campaign.xlsx"], cwd=folder, stdin=subprocess.PIPE
    ) as first:
        while first.poll() is None and not (folder / "output/.kajiya/.kajiya-part").exists():
            time.sleep(0.05)
        second = run("nightly", "campaign.xlsx", cwd=folder)
        first.stdin.close()
    assert (first.returncode, second.returncode) == (0, 3)
    assert "Another Kajiya run is writing" in second.stderr
    assert not (folder / "output/nightly").exists()


def test_a_full_disk(tmp_path, versions, monkeypatch):
    source, old, new = versions
    result = make(shutil.copytree(source, tmp_path / "game"), NVS, **RENAMED)
    room = iter([True] * 3)

    def fsync(_):
        if not next(room, False):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", fsync)
        with pytest.raises(kajiya.MachineError, match="Free some space"):
            result.build()
    assert all(
        data in (old.get(name), new.get(name)) for name, data in pdfs.tree(tmp_path / "game/output").items()
    )
    assert pages(result.build()) == new


def test_a_locked_pdf_is_named_and_the_others_are_finished(tmp_path, versions, monkeypatch):
    source, old, new = versions
    result = make(shutil.copytree(source, tmp_path / "game"), NVS, **RENAMED)
    replace, locked = Path.replace, "handouts/characters/Aiko.pdf"

    def as_on_windows(path, target):
        if target.name == "Aiko.pdf":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(kajiya.MachineError, match=r"Aiko\.pdf cannot be written.*close it"):
        result.build()
    assert pages(tmp_path / "game/output") == new | {locked: old[locked]}


def test_stale_handouts_go_and_the_gms_files_stay(tmp_path):
    out = make(tmp_path, NVS).build()
    mine = {
        "handouts/characters/Map.pdf": b"map",
        "handouts/shops/Forge.pdf": b"annotated",
        "handouts/shops/Inn.pdf": b"inn",
    }
    for name, data in mine.items():
        (out / name).write_bytes(data)
    changed = make(
        tmp_path,
        NVS,
        shops="Name | Hidden\nForge | yes\nInn | no",
        ledger="Who | Action | Detail | Amount\nJiro | set | Retired | yes",
    )
    notices = kajiya.build(changed.path, out).notices
    files = pdfs.tree(out)
    assert "handouts/characters/Jiro.pdf" not in files
    assert [files[name] for name in (*list(mine)[:2], "set-aside/Inn (1).pdf")] == list(mine.values())
    assert ("you have changed it" in notices[0], "has been moved" in notices[1]) == (True, True)


def test_another_campaign_replaces_pages_but_never_touches_an_archive(tmp_path, versions):
    source, old, _ = versions
    with_archive = shutil.copytree(source, tmp_path / "game") / "output"
    for command in ("build", "nightly"):
        done = run(command, EXAMPLES / "besm", "--out", with_archive)
        assert (done.returncode, "--out" in done.stderr, pdfs.tree(with_archive)) == (2, True, old)

    shutil.rmtree(with_archive / "nightly")
    [notice] = kajiya.build(EXAMPLES / "besm", with_archive).notices
    assert "--out" in notice and not (with_archive / "handouts/characters/Aiko.pdf").exists()


def test_a_copy_can_take_over_a_folder_and_stale_handouts_still_go(tmp_path, versions):
    out = shutil.copytree(versions[0], tmp_path / "game") / "output"
    copy = make(tmp_path / "copy", NVS, shops="Name | Hidden\nForge | yes").path
    with pytest.raises(kajiya.UsageError, match=r"delete .*campaign\.json"):
        kajiya.build(copy, out)
    (out / ".kajiya/campaign.json").unlink()
    assert (kajiya.build(copy, out).notices, list((out / "handouts/shops").iterdir())) == ([], [])


def test_a_page_that_the_gm_has_edited_is_kept(tmp_path, versions):
    folder = shutil.copytree(versions[0], tmp_path / "game")
    (folder / "output/gm/state.xlsx").write_bytes(b"my sums")
    assert "has been moved" in kajiya.build(folder / "campaign.xlsx", folder / "output").notices[0]
    assert pages(folder / "output") == {
        name: data for name, data in versions[1].items() if "nightly" not in name
    } | {"set-aside/state (1).xlsx": b"my sums"}


def test_a_campaign_that_has_moved_is_still_itself(tmp_path, versions):
    folder = shutil.copytree(versions[0], tmp_path / "game")
    moved = (folder / "campaign.xlsx").rename(folder / "year one.xlsx")
    assert kajiya.build(moved, folder / "output").notices == []


def test_awkward_names_each_get_a_file_inside_the_folder(campaign):
    names = [
        "A/B",
        "A\\B",
        "A:B",
        "A_B",
        "CON",
        "con.x",
        "..",
        "../../x",
        "Dot.",
        "Dot",
        "月" * 200,
        "月" * 201,
    ]
    out = campaign(characters=[["Name", "Player"], *([name, "P"] for name in names)], gear=None).build()
    files = list((out / "handouts/characters").iterdir())
    assert len({path.name.casefold() for path in files}) == len(names)
    assert not {path.name.split(".")[0].upper() for path in files} & {"CON", ""}
    assert sorted(path.name for path in out.parent.iterdir()) == ["campaign.xlsx", "output"]


def test_the_same_input_gives_the_same_bytes(tmp_path):
    for seed in "12":
        command = [*COMMAND, "nightly", EXAMPLES / "nvs", "--out", tmp_path / seed, "--date", "2026-01-01"]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True, capture_output=True)
    assert pdfs.tree(tmp_path / "1") == pdfs.tree(tmp_path / "2")
