"""One sidecar and many readers of its stream, which behave as node-local balancers do."""
import heapq
import itertools
import random
import selectors
import socket
import ssl
import time

from . import host
from .proxies import SIDECAR_PORT, sidecar_config

SIZES = (100, 1000, 5000)
REQUEST = b"GET /v1/facts?watch=true&balancer=true&heartbeatMillis=2000 HTTP/1.1\r\nHost: sidecar\r\n\r\n"
HEALTHY, CRASHED = b'"status":200', b'"failure"'
PATIENCE = 5
RETRY = (0.25, 2)
SAMPLE = 10
# One thread stands for the whole fleet. With more handshakes under way it finishes none in time.
HANDSHAKES = 128
HEADING = ("| Readers | CPU, % of a core | Resident, MiB | The last hears of a crash, ms | All are back after a restart, s |\n"
           "| --- | --: | --: | --: | --: |")


class Reader:
    """One connection, from its connect until it has the facts and beyond."""

    def __init__(self, address, tls):
        self.socket = socket.socket()
        self.socket.setblocking(False)
        self.socket.connect_ex((address, SIDECAR_PORT))
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="kubernetes", do_handshake_on_connect=False)
        self._shaking, self._asked, self._rest = bool(tls), False, b""

    def lines(self):
        """The whole lines that have come. Raises OSError when the connection is over."""
        try:
            if self._shaking:
                self.socket.do_handshake()
                self._shaking = False
            if not self._asked:
                self.socket.sendall(REQUEST)
                self._asked = True
            data = self.socket.recv(65536)
        except (BlockingIOError, ssl.SSLWantReadError):
            return []
        if not data:
            raise ConnectionResetError
        *whole, self._rest = (self._rest + data).split(b"\n")
        return whole


class Fleet:
    """Keeps that many readers connected, on one thread."""

    def __init__(self, size, address, tls):
        self.size, self.lost = size, 0
        self.healthy, self.told_of_crash = set(), set()
        self._address, self._tls = address, tls
        self._selector = selectors.DefaultSelector()
        self._timers, self._order, self._open = [], itertools.count(), set()
        for _ in range(size):
            self._later(random.uniform(*RETRY), self._connect)

    def run_until(self, what, condition, limit=300):
        """The seconds that it took."""
        began = time.monotonic()
        while not condition():
            if time.monotonic() - began > limit:
                raise host.Failure(f"after {limit} s, still not {what}: {len(self.healthy)} of {self.size} are reading")
            for key, _ in self._selector.select(0.005):
                self._read(key.data)
            while self._timers and self._timers[0][0] <= time.monotonic():
                heapq.heappop(self._timers)[2]()
        return time.monotonic() - began

    def run_for(self, seconds):
        end = time.monotonic() + seconds
        self.run_until("done", lambda: time.monotonic() >= end)

    def await_all(self):
        return self.run_until("all connected", lambda: len(self.healthy) == self.size)

    def close(self):
        for reader in self._open:
            reader.socket.close()
        self._selector.close()

    def _later(self, seconds, action):
        heapq.heappush(self._timers, (time.monotonic() + seconds, next(self._order), action))

    def _connect(self):
        if self._tls and len(self._open) - len(self.healthy) >= HANDSHAKES:
            self._later(random.uniform(*RETRY), self._connect)
            return
        try:
            reader = Reader(self._address, self._tls)
        except OSError:
            self._later(random.uniform(*RETRY), self._connect)
            return
        self._open.add(reader)
        self._selector.register(reader.socket, selectors.EVENT_WRITE, reader)
        self._later(PATIENCE, lambda: reader in self.healthy or self._drop(reader))

    def _read(self, reader):
        self._selector.modify(reader.socket, selectors.EVENT_READ, reader)
        try:
            lines = reader.lines()
        except OSError:
            self._drop(reader)
            return
        if any(HEALTHY in line for line in lines):
            self.healthy.add(reader)
        if reader in self.healthy and any(CRASHED in line for line in lines):
            self.told_of_crash.add(reader)

    def _drop(self, reader):
        if reader in self._open:
            self._open.remove(reader)
            self.lost += reader in self.healthy
            self.healthy.discard(reader)
            self._selector.unregister(reader.socket)
            reader.socket.close()
            self._later(random.uniform(*RETRY), self._connect)


def measure(rig, size, secure):
    """A row of the table."""
    address = rig.new_address()
    stand_ins = rig.stand_ins([address])
    keys = rig.credentials
    tls = f'checks {{ cert = "{keys}/sidecar.crt", key = "{keys}/sidecar.key" }}'
    config = sidecar_config(rig, address, tls if secure else "")
    command = [host.LAUNCHER, "sidecar", "--config", config]
    sidecar = rig.start("the sidecar", command)
    sidecar.await_that("listened", lambda: not socket.create_connection((address, SIDECAR_PORT)).close())
    fleet = Fleet(size, address, ssl.create_default_context(cafile=keys / "apiserver-ca.crt") if secure else None)
    try:
        fleet.await_all()
        sidecar.stop()
        fleet.run_until("all disconnected", lambda: not fleet.healthy)
        sidecar = rig.start("the sidecar", command)
        back = fleet.await_all()

        fleet.lost = 0
        fleet.run_for(SAMPLE)
        before = sidecar.cpu()
        fleet.run_for(SAMPLE)
        cpu, resident = (sidecar.cpu() - before) / SAMPLE, sidecar.resident()

        fleet.told_of_crash.clear()
        stand_ins.child.kill()
        heard = fleet.run_until("all told of the crash", lambda: len(fleet.told_of_crash) == size)
        if fleet.lost:
            raise host.Failure(f"the sidecar dropped {fleet.lost} of {size} readers")
    finally:
        fleet.close()
        sidecar.stop()
    return (f"| {size:,}, {'TLS' if secure else 'plain'} | {cpu * 100:.1f} | {resident / 1024:.0f} "
            f"| {heard * 1000:.0f} | {back:.1f} |")


def report(rig):
    yield HEADING
    for secure, size in itertools.product((False, True), SIZES):
        yield measure(rig, size, secure)
