"""How long connections stand still while one joingate takes over from another."""
import re
import statistics
import time

from . import host, load
from .proxies import Proxy

SIZES = (100, 1000, 9000)
HEADING = ("| Open connections | The relay stands still, ms | A client's longest wait, ms |\n"
           "| --: | --: | --: |")


def report(rig, rounds):
    yield HEADING
    cores = ",".join(map(str, host.CORES[:2]))
    proxy = Proxy(rig, "joingate", cores=cores)
    proxy.await_admitted()
    held = []
    for size in SIZES:
        held += load.hold(proxy.address, size - len(held))
        samples = [_replace(rig, proxy, cores, held) for _ in range(rounds)]
        for client in held:
            load.ask(client)
        yield f"| {size:,} | " + " | ".join(_spread(column) for column in zip(*samples)) + " |"


def _replace(rig, proxy, cores, held):
    """The pause by the old daemon's clock, and the slowest request on the newest connection."""
    old = proxy.process
    proxy.process = rig.start("the successor", [host.LAUNCHER, "run", "--config", proxy.config, "--take-over"], cores)
    longest, deadline = 0, time.monotonic() + 60
    while old.child.poll() is None and proxy.process.child.poll() is None and time.monotonic() < deadline:
        began = time.monotonic()
        load.ask(held[-1])
        longest = max(longest, time.monotonic() - began)
        time.sleep(0.002)
    moved = re.search(rf" {len(held)} open connections moved in (\d+) ms", old.log.read_text())
    if old.child.poll() != 0 or not moved:
        raise host.Failure(f"the hand-over failed:\n{old.log.read_text()[-1500:]}{proxy.process.log.read_text()[-1500:]}")
    return int(moved.group(1)), longest * 1000


def _spread(samples):
    return f"{statistics.median(samples):.0f} ({min(samples):.0f} to {max(samples):.0f})"
