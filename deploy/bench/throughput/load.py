"""Bounded loads. Each returns the work that was done, and fails if any of it went wrong."""
import functools
import json
import re
import socket
import ssl
import time
from pathlib import Path

from . import host
from .rig import GREETING, PORTS

REQUEST = b"GET / HTTP/1.1\r\nHost: benchmark\r\n\r\n"


def bulk(address, download):
    """One stream for a second: the gigabits, and the seconds that they took."""
    time.sleep(0.1)  # iperf3 opens its port anew after each test.
    result = json.loads(host.output("iperf3", "--client", address, "--port", str(PORTS["bulk"]), "--time", "1",
                                    "--length", "1M", "--json", *(["--reverse"] if download else [])))
    if "error" in result:
        raise host.Failure(f"iperf3 through {address}: {result['error']}")
    received = result["end"]["sum_received"]
    return received["bytes"] * 8 / 1e9, received["seconds"]


def requests(address, connections):
    """Small requests on kept connections for a second: their number, and the median and p99 in microseconds."""
    text = host.output("wrk", "-t1", f"-c{connections}", "-d1s", "-s", Path(__file__).with_name("summary.lua"),
                       f"http://{address}:{PORTS['http']}/")
    done, errors, p50, p99 = map(int, re.search(r"summary (\d+) (\d+) (\d+) (\d+)", text).groups())
    if errors or not done:
        raise host.Failure(f"requests through {address} failed:\n{text}")
    return done, p50, p99


def connections(address, opening, batches=400, together=16):
    """Connects, sends the opening, reads the answer and closes. Returns how often."""
    for _ in range(batches):
        batch = [_open(address, "greeting", opening) for _ in range(together)]
        for client in batch:
            with client:
                _expect_answer(client)
    return batches * together


def hold(address, count):
    """Open connections that have each carried one request."""
    held = []
    for _ in range(count):
        held.append(_open(address, "http", REQUEST))
        _expect_answer(held[-1])
    return held


def ask(client):
    """One more request on a connection that is held."""
    client.sendall(REQUEST)
    _expect_answer(client)


def is_greeted(address, port):
    """Whether a TLS server answers there."""
    with socket.create_connection((address, port), 20) as client:
        client.sendall(client_hello())
        return bool(client.recv(4096))


@functools.cache
def client_hello():
    sent = ssl.MemoryBIO()
    try:
        ssl.create_default_context().wrap_bio(ssl.MemoryBIO(), sent, server_hostname="kubernetes").do_handshake()
    except ssl.SSLWantReadError:
        pass  # The hello is written, and the handshake waits for a server.
    return sent.read()


def _open(address, service, opening):
    client = socket.socket()
    client.settimeout(20)
    client.connect((address, PORTS[service]))
    client.sendall(opening)
    return client


def _expect_answer(client):
    answer = client.recv(4096)
    if not answer.endswith(GREETING):
        raise ConnectionError(f"a proxied connection answered {answer!r}")
