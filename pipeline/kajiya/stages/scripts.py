"""Text that makes another program run Kajiya: a scheduler's entry, and a launcher to double-click."""

import plistlib
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from kajiya.problems import UsageError

SCHEDULER = {"win32": "windows", "darwin": "launchd"}.get(sys.platform, "cron")
# -P keeps a folder that happens to be called kajiya from being taken for the program.
_KAJIYA = [sys.executable, "-P", "-m", "kajiya"]


@dataclass(frozen=True)
class Entry:
    text: str
    how: str
    """Where to paste it."""


def schedule(path: Path, out: Path, at: str, scheduler: str) -> Entry:
    if not path.exists():
        raise UsageError(f"There is no file or folder at {path}. Check the spelling.")
    time = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", at)
    if not time:
        raise UsageError(f'"{at}" is not a time of day. Write it like 03:00.')
    hour, minute = int(time[1]), int(time[2])
    command = [*_KAJIYA, "nightly", str(path.resolve()), "--out", str(out.resolve())]
    if any(re.search(r"[\r\n]|\\%", part) for part in command):
        raise UsageError("A scheduler cannot take a path with a line break or \\% in it. Rename the folder.")
    name = "-".join(
        ["kajiya", *re.findall(r"\w+", " ".join((path.resolve().parent.name, path.resolve().stem)))]
    )
    if scheduler == "launchd":
        job = {
            "Label": name,
            "ProgramArguments": command,
            "StartCalendarInterval": {"Hour": hour, "Minute": minute},
        }
        file = f"~/Library/LaunchAgents/{name}.plist"
        return Entry(
            plistlib.dumps(job).decode().rstrip(), f"Save this as {file}, and run: launchctl load {file}"
        )
    if scheduler == "windows":
        program, arguments = _powershell(command[0]), _powershell(subprocess.list2cmdline(command[1:]))
        text = (
            f"Register-ScheduledTask -Force -TaskName {_powershell(name)} "
            f"-Action (New-ScheduledTaskAction -Execute {program} -Argument {arguments}) "
            f"-Trigger (New-ScheduledTaskTrigger -Daily -At '{hour:02}:{minute:02}') "
            "-Settings (New-ScheduledTaskSettingsSet -StartWhenAvailable -AllowStartIfOnBatteries)"
        )
        return Entry(text, "Paste this line into PowerShell. It adds a task to Task Scheduler.")
    line = shlex.join(command).replace("%", r"\%")  # to cron, a bare % ends the command
    return Entry(f"{minute} {hour} * * * {line}", "Run crontab -e, and paste this line at the end.")


def _powershell(text: str) -> str:
    """PowerShell takes curly apostrophes for quotes too."""
    return "'" + re.sub("(['\u2018-\u201b])", r"\1\1", text) + "'"


def launcher(campaign: Path, platform: str = sys.platform) -> tuple[Path, bytes]:
    """A script beside a workbook, or in a folder of them, that builds it wherever they are moved together."""
    if campaign.is_dir():
        folder, target, name = campaign, ".", f"Build {campaign.resolve().name}"
    else:
        folder, target, name = campaign.parent, campaign.name, f"Build {campaign.stem}"
    if platform == "win32":
        program = " ".join(f'"{part}"'.replace("%", "%%") for part in _KAJIYA)
        build = f'{program} build "%~dp0{target.replace("%", "%%")}" --out "%~dp0output"'
        lines = [
            "@echo off",
            "chcp 65001 >nul",
            f'{build} && start "" "%~dp0output\\gm\\index.html"',
            "pause",
        ]
        return folder / f"{name}.cmd", "".join(f"{line}\r\n" for line in lines).encode()
    lines = [
        "#!/bin/sh",
        'cd -- "$(dirname -- "$0")" || exit',
        shlex.join([*_KAJIYA, "build", f"./{target}"]),
        "status=$?",
        "echo 'Press Enter to close.'",
        "read -r _",
        'exit "$status"',
    ]
    suffix = ".command" if platform == "darwin" else ".sh"
    return folder / (name + suffix), "".join(f"{line}\n" for line in lines).encode()
