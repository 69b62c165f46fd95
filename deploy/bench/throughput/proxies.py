"""Configures and starts joingate and its peers, all on the same core and for the same servers."""
import json
import urllib.request

from . import host, load
from .rig import PORTS, SERVER_PORTS

PEERS = {
    "haproxy": "HAProxy",
    "buffers": "HAProxy, 256 KiB buffers",
    "splice": "HAProxy, splice",
    "nginx": "nginx",
}
API_PORT, SIDECAR_PORT = 16443, 19351


def credentials(rig):
    return f'credentials {{ dir = "{rig.credentials}", token-file = "{rig.credentials}/token" }}\n'


def sidecar_config(rig, own, more=""):
    """The file for the sidecar of the server at `own`."""
    return rig.write(own + ".conf", f"""
        distribution = rke2
        servers = ["{own}"]
        {credentials(rig)}
        state-dir = "{rig.folder}/{own}"
        admin.bind = "{own}:19352"
        checks.bind = "{own}:{SIDECAR_PORT}"
        probes.etcd-port = 12379
        listeners {{ api.server-port = {API_PORT}, registration.server-port = 19345 }}
        {more}""")


class Proxy:
    """Returns from its constructor as soon as a request has passed through it."""

    def __init__(self, rig, name, size=3, cores=host.PROXY_CORE, settings=None):
        """With `settings`, joingate has those in place of its credentials and the loads' listeners."""
        self.name, self.address, self._settings = name, rig.new_address(), settings
        self._rig, self._servers = rig, rig.servers(size)
        configure = {"joingate": self._joingate, "nginx": self._nginx}.get(name, self._haproxy)
        self.process = rig.start(name, [*rig.network.enter, *configure()], cores)
        if settings is not None:
            self.process.await_that("passed a ClientHello", lambda: load.is_greeted(self.address, API_PORT), 0.005)
        elif size == 3:  # The larger clusters answer only probes.
            self.process.await_that("passed a request", lambda: load.hold(self.address, 1)[0].close() is None, 0.005)

    def await_admitted(self):
        if self.name == "joingate":
            self.process.await_that("admitted every server", self.admits_all)
            self.scrape()

    def scrape(self):
        """joingate keeps its metrics only from the first scrape on."""
        if self.name == "joingate":
            self.admin("/metrics")

    def admits_all(self):
        servers = json.loads(self.admin("/v1/status"))["servers"]
        states = {listener["state"] for server in servers for listener in server["listeners"].values()}
        return len(servers) == len(self._servers) and states == {"admitted"}

    def admin(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.address}:19350{path}", timeout=10) as reply:
            return reply.read()

    def _joingate(self):
        further = "\n".join(
            f'listeners.{service} {{ bind = "{self.address}:{port}", server-port = {SERVER_PORTS[service]} }}'
            for service, port in PORTS.items())
        self.config = self._rig.write(self.address + ".conf", f"""
            distribution = rke2
            servers = {json.dumps(self._servers)}
            state-dir = "{self._rig.folder}/{self.address}"
            admin.bind = "{self.address}:19350"
            probes.etcd-port = 12379
            listeners.api {{ bind = "{self.address}:{API_PORT}", server-port = {API_PORT} }}
            listeners.registration {{ bind = "{self.address}:19345", server-port = 19345 }}
            {self._settings or credentials(self._rig) + further}""")
        return [host.LAUNCHER, "run", "--config", self.config]

    def _haproxy(self):
        lines = ["global", "nbthread 1", "maxconn 9200", "maxpipes 128"]
        lines += {"buffers": ["tune.bufsize 262144"], "splice": ["tune.pipesize 524288"]}.get(self.name, [])
        lines += ["defaults", "mode tcp", "balance leastconn", "timeout connect 5s", "timeout client 1h",
                  "timeout server 1h"]
        if self.name == "splice":
            lines += ["option splice-request", "option splice-response"]
        for service, port in PORTS.items():
            lines += [f"listen {service}", f"bind {self.address}:{port}"]
            lines += [f"server {server} {server}:{SERVER_PORTS[service]}" for server in self._servers]
        return [*self._rig.haproxy, "-db", "-f", self._rig.write(self.address + ".cfg", "\n".join(lines) + "\n")]

    def _nginx(self):
        blocks = ""
        for service, port in PORTS.items():
            servers = " ".join(f"server {server}:{SERVER_PORTS[service]};" for server in self._servers)
            blocks += f"""upstream {service} {{ least_conn; {servers} }}
                server {{ listen {self.address}:{port} backlog=4096; proxy_pass {service}; }}"""
        return self._rig.nginx(self.address, f"stream {{ {blocks} }}")
