"""Where the proxies stand: on loopback beside the load, or across a veth pair from it."""
import os
import random
import subprocess
import sys

from . import host

INSIDE = "JOINGATE_BENCHMARK_NAMESPACE"


class Loopback:
    """A part of 127.0.0.0/8."""

    name = "on loopback"
    enter = ()
    # One iperf3 must get both of a test's connections, whichever servers they are sent to.
    iperf_options = ("--bind-dev", "lo")

    def __init__(self):
        self.prefix = f"127.{random.randrange(200, 250)}"

    def close(self):
        pass


class Veth:
    """This process's namespace has the load and the servers, and a second one the proxies. Neither has a way out."""

    name = "across veth"
    prefix = "198.18"
    iperf_options = ()

    def __init__(self):
        if INSIDE not in os.environ:
            raise host.Failure("the benchmark is not in a network namespace of its own.")
        self._holder = subprocess.Popen(["unshare", "--net", "sh", "-c", "echo; exec cat"],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._holder.stdout.readline()
        self.enter = ("nsenter", f"--net=/proc/{self._holder.pid}/ns/net")
        host.output("ip", "link", "add", "wire", "type", "veth", "peer", "wire", "netns", str(self._holder.pid))
        for enter, own, other, addresses in (((), 1, 2, "0.0/18"), (self.enter, 2, 1, "64.0/18")):
            for command in ("link set lo up", f"address add 198.19.0.{own}/30 dev wire", "link set wire up",
                            f"route add local {self.prefix}.{addresses} dev lo",
                            f"route add {self.prefix}.0.0/16 via 198.19.0.{other}"):
                host.output(*enter, "ip", *command.split())
            # Or each sample pays for the closed connections of the one before.
            host.output(*enter, "sh", "-c", "echo 0 >/proc/sys/net/ipv4/tcp_max_tw_buckets")

    def close(self):
        self._holder.communicate()


def restart_in_namespace():
    """Runs this command again in a new network namespace, with nothing left to build or fetch."""
    if INSIDE not in os.environ:
        os.sched_setaffinity(0, host.CORES)
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        os.execvpe("unshare", ["unshare", "--net", *as_root, sys.executable, *sys.argv, "--no-build"],
                   os.environ | {INSIDE: "1"})
