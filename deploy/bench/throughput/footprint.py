"""What each role takes at rest, beside three healthy servers."""
import json
import time
from statistics import median

from . import host
from .proxies import SIDECAR_PORT, Proxy, credentials, sidecar_config

HEADING = ("| Role | Resident, MiB | Of that, its own | Threads | CPU, % of a core |\n"
           "| --- | --: | --: | --: | --: |")
SETTLE, SAMPLE = 90, 10
VIA_SIDECARS = f"evidence = sidecar\nprobes.sidecar-port = {SIDECAR_PORT}\n"


def report(rig, rounds):
    cores = ",".join(map(str, host.CORES))
    servers = rig.servers()
    sidecars = [rig.start("a sidecar", [host.LAUNCHER, "sidecar", "--config", sidecar_config(rig, own)], cores)
                for own in servers]
    balancers = {
        "a balancer that probes directly": Proxy(rig, "joingate", cores=cores, settings=credentials(rig)),
        "a balancer that reads sidecars": Proxy(rig, "joingate", cores=cores, settings=VIA_SIDECARS),
        "the same with a 2 s heartbeat, as on a worker":
            Proxy(rig, "joingate", cores=cores, settings=VIA_SIDECARS + "probes.heartbeat = 2s"),
    }
    roles = {title: proxy.process for title, proxy in balancers.items()} | {"a sidecar": sidecars[0]}
    time.sleep(SETTLE)
    shares = {title: [] for title in roles}
    for _ in range(rounds):
        before = {title: process.cpu() for title, process in roles.items()}
        time.sleep(SAMPLE)
        for title, process in roles.items():
            shares[title].append(100 * (process.cpu() - before[title]) / SAMPLE)
    rows = [f"| {title} | {process.resident() / 1024:.0f} | {process.status('RssAnon') / 1024:.0f} "
            f"| {process.status('Threads')} "
            f"| {median(shares[title]):.2f} ({min(shares[title]):.2f} to {max(shares[title]):.2f}) |"
            for title, process in roles.items()]
    # Only now, since an answer on the admin port loads code that a daemon at rest does not have.
    for title, proxy in balancers.items():
        if not proxy.admits_all():
            raise host.Failure(f"{title} does not admit every server: {json.loads(proxy.admin('/v1/status'))}")
    return [HEADING, *rows]
