"""What is measured, and the goal for each figure."""
import time
from functools import cached_property

from . import host, load
from .proxies import Proxy
from .report import Medians, Row, at_most, times_best_tuned, times_haproxy
from .rig import CLUSTER_SIZES


class Session:
    """The proxies that the load measures share, so that memory is read after all of their load."""

    def __init__(self, rig, peers, rounds):
        self.rig, self.names, self.rounds = rig, ["joingate", *peers], rounds

    @cached_property
    def proxies(self):
        started = [Proxy(self.rig, name) for name in self.names]
        for proxy in started:
            proxy.await_admitted()
            # Enough for a JVM to have compiled the paths that are measured.
            load.connections(proxy.address, load.client_hello())
            load.connections(proxy.address, load.REQUEST)
            load.requests(proxy.address, 32)
        return started

    def medians(self, sample, subjects=None):
        """For each figure that `sample` gives, its median by name. The subjects take turns going first."""
        subjects = subjects or {proxy.name: proxy for proxy in self.proxies}
        names = list(subjects)
        samples = {name: [] for name in names}
        for turn in range(self.rounds):
            for name in names[turn % len(names):] + names[:turn % len(names)]:
                samples[name].append(sample(subjects[name]))
        return [Medians({name: [taken[figure] for taken in samples[name]] for name in names})
                for figure in range(len(samples[names[0]][0]))]


def _costed(proxy, work, *arguments):
    """What the work returned, and the proxy's CPU seconds meanwhile. Metrics are scraped each time."""
    proxy.scrape()
    before = proxy.process.cpu()
    return work(proxy.address, *arguments), proxy.process.cpu() - before


def bulk(session):
    rows = []
    for direction in ("download", "upload"):
        def sample(proxy):
            (gigabits, seconds), cpu = _costed(proxy, load.bulk, direction == "download")
            return gigabits / seconds, gigabits / cpu

        rate, per_core = session.medians(sample)
        goals = (times_haproxy(least=1.5), times_best_tuned(0.95))
        rows += [Row(f"Bulk {direction}, Gbit/s", rate, goals),
                 Row(f"Bulk {direction}, Gbit per CPU second", per_core, goals)]
    return rows


def requests(session):
    def sample(proxy):
        (done, *_), cpu = _costed(proxy, load.requests, 32)
        return [cpu / done * 1e6]

    return [Row("CPU per small request, µs", *session.medians(sample), (times_haproxy(most=1.05),))]


def latency(session):
    addresses = {proxy.name: proxy.address for proxy in session.proxies} | {"direct": session.rig.servers()[0]}
    p50, p99 = (Medians({name: [each - took["direct"] for each in took.samples[name]] for name in session.names})
                for took in session.medians(lambda address: load.requests(address, 1)[1:], addresses))
    return [Row("Added median latency, µs", p50, ()),
            Row("Added p99 latency, µs", p99, (times_haproxy(most=1.1),))]


def connections(session):
    rows = []
    for title, opening in (("with a ClientHello", load.client_hello()), ("without", load.REQUEST)):
        def sample(proxy):
            done, cpu = _costed(proxy, load.connections, opening)
            return [cpu / done * 1e6]

        rows.append(Row(f"CPU per new connection {title}, µs", *session.medians(sample), (times_haproxy(most=1.05),)))
    return rows


def memory(session):
    """Taken once: a process does not give back what a first round made it take."""
    resident = {0: {}, 900: {}, 4500: {}, 9000: {}}
    for proxy in session.proxies:
        held = []
        for count, figures in resident.items():
            held += load.hold(proxy.address, count - len(held))
            time.sleep(0.3)
            figures[proxy.name] = proxy.process.resident()
        for client in held:
            client.close()
    rows = [Row("Resident after the load, MiB", {name: kib / 1024 for name, kib in resident[0].items()},
                (at_most(100),))]
    # The last span shows whether the cost is flat, once the room left by the load is used up.
    for start, end in ((0, 900), (0, 9000), (4500, 9000)):
        each = {name: (kib - resident[start][name]) / (end - start) for name, kib in resident[end].items()}
        span = f"from {start:,} to" if start else "at"
        rows.append(Row(f"Memory per idle connection {span} {end:,}, KiB", each, (times_haproxy(most=1),)))
    return rows


def idle(session):
    """Comes first, so that the loads meet a joingate that has been running for a while."""
    larger = {size: Proxy(session.rig, "joingate", size) for size in CLUSTER_SIZES[1:]}
    proxies = {CLUSTER_SIZES[0]: session.proxies[0]} | larger
    for proxy in proxies.values():
        proxy.await_admitted()
    time.sleep(90)  # A probe's code is compiled only after some hundred rounds.

    def sample(proxy):
        proxy.scrape()
        began, before = time.monotonic(), proxy.process.cpu()
        time.sleep(3)
        return [100 * (proxy.process.cpu() - before) / (time.monotonic() - began)]

    # Largest first, so that the smallest has the core to itself: a neighbour would keep it awake.
    share = {}
    for size in reversed(CLUSTER_SIZES):
        share = session.medians(sample, {size: proxies[size]})[0] | share
        proxies[size].await_admitted()
        if size in larger:
            proxies[size].process.stop()
    return [Row(f"Idle CPU with {size} servers, % of a core", {"joingate": share[size]},
                (at_most(2 if size == 3 else round(share[3] * size / 3, 1)),)) for size in share]


def start(session):
    def seconds(name, cores):
        began = time.monotonic()
        proxy = Proxy(session.rig, name, cores=cores)
        took = time.monotonic() - began
        proxy.process.stop()
        return took

    one, two = session.medians(
        lambda name: [seconds(name, host.PROXY_CORE), seconds(name, f"{host.PROXY_CORE},{host.LOAD_CORE}")],
        {name: name for name in session.names})
    return [Row("From start to the first request, s", one, (at_most(1.5),)),
            Row("The same on two cores, s", two, (at_most(0.8),))]


def status(session):
    proxy = Proxy(session.rig, "joingate")
    proxy.await_admitted()

    def sample(config):
        began = time.monotonic()
        host.output("taskset", "-c", str(host.PROXY_CORE), host.LAUNCHER, "status", "--config", config)
        return [time.monotonic() - began]

    figures, = session.medians(sample, {"joingate": proxy.config})
    proxy.process.stop()
    return [Row("`joingate status`, s", figures, (at_most(0.4),))]


MEASURES = {measure.__name__: measure
            for measure in (idle, bulk, requests, latency, connections, memory, start, status)}
