"""Debian 13's HAProxy 3, unpacked with its own libraries into a cache. Nothing is installed."""
import os
import re
import sys
import tempfile
from pathlib import Path

from . import host

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "joingate-haproxy-3"
DEBIAN = re.compile(r"^(\S+) (?:bullseye|bookworm|trixie|forky|sid|(?:old|un)?stable|testing) main$", re.MULTILINE)


def command():
    if not CACHE.exists():
        _fetch()
    loader = next(CACHE.glob("usr/lib/*/ld-linux-*.so.*"))
    return [loader, "--library-path", loader.parent, CACHE / "usr/sbin/haproxy"]


def _fetch():
    mirror = DEBIAN.search(host.output("apt-get", "indextargets", "--no-release-info",
                                       "--format=$(REPO_URI) $(RELEASE) $(COMPONENT)"))
    if not mirror:
        raise host.Failure("none of apt's sources is Debian's. Leave out --haproxy-3.")
    print(f"Unpacking HAProxy 3 into {CACHE}", file=sys.stderr)
    CACHE.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE.parent) as name:
        work = Path(name)
        for folder in ("lists/partial", "archives/partial", "root"):
            (work / folder).mkdir(parents=True)
        (work / "status").touch()
        (work / "sources.list").write_text(
            "deb [target=Packages signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] "
            f"{mirror[1]} trixie main\n")
        apt = ["apt-get", *(f"-o{setting}" for setting in (
            f"Dir::State={work}", f"Dir::State::status={work}/status", f"Dir::Cache={work}",
            f"Dir::Etc::SourceList={work}/sources.list", "Dir::Etc::SourceParts=/dev/null", "Debug::NoLocking=true"))]
        host.output(*apt, "update", "--error-on=any", timeout=600)
        host.output(*apt, "install", "--yes", "--download-only", "--no-install-recommends", "haproxy", timeout=600)
        for package in work.glob("archives/*.deb"):
            host.output("dpkg", "--extract", package, work / "root")
        (work / "root").rename(CACHE)
