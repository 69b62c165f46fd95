"""The processes of one run: their addresses, their costs, and the servers behind the proxies."""
import random
import re
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from . import host

# Each proxy listens on these at an address of its own. iperf3 takes its port on all of loopback.
PORTS = {"http": 18080, "greeting": 18081, "bulk": 18082}
SERVER_PORTS = PORTS | {"bulk": random.randrange(20_000, 30_000)}
CLUSTER_SIZES = (3, 10, 30)
GREETING = b"hello"


class Process:
    """A child that stays on one core."""

    def __init__(self, name, command, core, log):
        self.name, self.log = name, log
        with open(log, "w") as sink:
            self.child = subprocess.Popen(["taskset", "-c", str(core), *map(str, command)],
                                          stdin=subprocess.PIPE, stdout=sink, stderr=sink)

    def cpu(self):
        """Seconds of user and system time in all threads, from the clock of clock_getcpuclockid(3)."""
        return time.clock_gettime(~self.child.pid << 3 | 2)

    def resident(self):
        """In KiB."""
        return int(re.search(r"Rss:\s+(\d+)", Path(f"/proc/{self.child.pid}/smaps_rollup").read_text()).group(1))

    def status(self, field):
        """A number from /proc/PID/status."""
        return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{self.child.pid}/status").read_text()).group(1))

    def await_that(self, what, condition, pause=0.05):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and self.child.poll() is None:
            try:
                if condition():
                    return
            except OSError:
                pass  # Not listening yet.
            time.sleep(pause)
        raise host.Failure(f"{self.name} never {what}. Its log ends:\n{self.log.read_text()[-3000:]}")

    def stop(self):
        self.child.kill()
        self.child.wait()
        self.child.stdin.close()


class Rig:
    """Owns a folder, a network and every process, and leaves none of them behind."""

    def __init__(self, network, haproxy):
        self.network, self.haproxy = network, haproxy
        self.folder = Path(tempfile.mkdtemp(prefix="joingate-benchmark-"))
        self.credentials = self.folder / "credentials"
        self._processes = []
        self._addresses = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self._processes):
            process.stop()
        self.network.close()
        shutil.rmtree(self.folder)

    def servers(self, size=3):
        return [f"{self.network.prefix}.{size}.{number + 1}" for number in range(size)]

    def new_address(self):
        self._addresses += 1
        return f"{self.network.prefix}.{100 + self._addresses // 250}.{1 + self._addresses % 250}"

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def start(self, name, command, core=host.PROXY_CORE):
        self._processes.append(Process(name, command, core, self.folder / f"{len(self._processes)}.log"))
        return self._processes[-1]

    def nginx(self, name, blocks):
        """The command for an nginx of one process."""
        config = self.write(name + ".conf", f"""
            load_module {host.STREAM_MODULE};
            daemon off; master_process off; pid {self.folder}/{name}.pid;
            events {{ worker_connections {host.DESCRIPTORS - 100}; }}
            {blocks}""")
        return ["nginx", "-e", "stderr", "-c", config]

    def stand_ins(self, *clusters):
        """Answers probes as healthy servers at these addresses would, and writes new credentials."""
        process = self.start("the stand-ins", [
            host.JAVA, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
            "-cp", (host.TARGET / "fixture.classpath").read_text(), "dev.joingate.benchmark.StandIns",
            self.credentials, *map(",".join, clusters)], host.LOAD_CORE)
        process.await_that("listened", lambda: "ready" in process.log.read_text().split())
        return process

    def serve(self):
        """Starts the servers behind the proxies."""
        def listen(service):
            return " ".join(f"listen {server}:{PORTS[service]} backlog=4096;" for server in self.servers())

        temporary = " ".join(f"{use}_temp_path {self.folder};"
                             for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        # With ssl_preread, the greeting waits for the client's first bytes, as a TLS server does.
        origin = self.start("the origin", self.nginx("origin", f"""
            http {{ access_log off; keepalive_requests 1000000000; keepalive_timeout 600; {temporary}
                    server {{ {listen("http")} return 200 {GREETING.decode()}; }} }}
            stream {{ server {{ {listen("greeting")} ssl_preread on; return {GREETING.decode()}; }} }}"""),
                            host.LOAD_CORE)
        bulk = self.start("iperf3", ["iperf3", "--server", "--forceflush", *self.network.iperf_options,
                                     "--port", SERVER_PORTS["bulk"]], host.LOAD_CORE)
        self.stand_ins(*(self.servers(size) for size in CLUSTER_SIZES))
        origin.await_that("listened", lambda: not socket.create_connection((self.servers()[0], PORTS["http"])).close())
        bulk.await_that("listened", lambda: "listening" in bulk.log.read_text())
