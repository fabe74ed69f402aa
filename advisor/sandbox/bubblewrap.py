"""The arguments of bubblewrap: all that code in the local sandbox can see."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from advisor.sandbox.limits import DISK_BYTES

PYTHON = Path(sys.executable).resolve()
SYSTEM_FOLDERS = ("/usr/bin", "/usr/lib", "/usr/lib64", "/bin", "/lib", "/lib64")
# Debian reaches these through links in /etc, which stays out.
ALTERNATIVES = ("awk", "which")


def package_folders() -> list[Path]:
    """Without the virtual environment around them, which may be the project's own folder."""
    specs = [find_spec(name) for name in ("numpy", "pandas", "matplotlib")]
    return sorted({Path(spec.origin).parents[1] for spec in specs if spec and spec.origin})


def visible_paths() -> list[Path]:
    prefix = Path(sys.base_prefix).resolve()
    paths = [*map(Path, SYSTEM_FOLDERS), PYTHON, prefix / "lib", prefix / sys.platlibdir]
    return [path for path in dict.fromkeys(paths + package_folders()) if path.exists()]


def confinement() -> list[str]:
    arguments = ["--die-with-parent", "--unshare-pid", "--unshare-net", "--unshare-ipc"]
    arguments += ["--unshare-uts", "--hostname", "sandbox", "--unshare-cgroup-try"]
    if os.getuid() == 0:
        # In a user namespace the code would still be root to the kernel. The runner gives root up.
        arguments += ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        arguments += ["--unshare-user"]
    arguments += ["--proc", "/proc", "--remount-ro", "/proc"]
    arguments += ["--dev", "/dev", "--remount-ro", "/dev"]
    arguments += ["--perms", "1777", "--size", str(DISK_BYTES), "--tmpfs", "/tmp"]
    arguments += ["--chdir", "/tmp"]
    for path in visible_paths():
        arguments += ["--dir", str(path.parent), "--ro-bind", str(path), str(path)]
    arguments += ["--dir", "/etc/alternatives"]
    for name in ALTERNATIVES:
        if program := shutil.which(name, path="/usr/bin"):
            arguments += ["--symlink", os.path.realpath(program), f"/etc/alternatives/{name}"]
    return [*arguments, "--setenv", "PYTHONPATH", os.pathsep.join(map(str, package_folders()))]
