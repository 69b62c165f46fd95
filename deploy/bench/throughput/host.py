"""This machine: what the benchmark needs of it, and how the report describes it."""
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TARGET = ROOT / "deploy/target"
LAUNCHER = TARGET / "joingate/bin/joingate"
RUNTIME = TARGET / "joingate/runtime/bin/java"
JAVA = os.path.join(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else "java"
STREAM_MODULE = "/usr/lib/nginx/modules/ngx_stream_module.so"
DESCRIPTORS = 19_500
CORES = sorted(os.sched_getaffinity(0))
LOAD_CORE, PROXY_CORE = CORES[0], CORES[-1]


class Failure(Exception):
    """The benchmark cannot go on, or a figure would be wrong."""


def output(*command, timeout=60):
    """What the command printed. It must succeed."""
    try:
        done = subprocess.run(command, cwd=ROOT, timeout=timeout, text=True, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except subprocess.TimeoutExpired as late:
        raise Failure(late) from late
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))} failed:\n{done.stdout[-3000:]}")
    return done.stdout


def prepare(build):
    """Checks the machine, installs and builds, and moves this process to the load's core."""
    if len(CORES) < 2:
        raise Failure("two cores are needed: one for the proxy and one for the load.")
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if most < DESCRIPTORS:
        raise Failure(f"`ulimit -Hn` is {most}; raise it to {DESCRIPTORS}.")
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, most))
    os.environ["PATH"] += ":/usr/sbin"
    _install()
    if build:
        print("Building joingate", file=sys.stderr)
        output("mvn", "--batch-mode", "--quiet", "-DskipTests", "package", timeout=1800)
    if not RUNTIME.exists():
        raise Failure(f"{RUNTIME} is missing. Leave out --no-build, or build without -Dquick.")
    os.sched_setaffinity(0, {LOAD_CORE})


def _install():
    programs = {"haproxy": "haproxy", "nginx": "nginx-light", "iperf3": "iperf3", "wrk": "wrk", "ip": "iproute2"}
    missing = [package for program, package in programs.items() if not shutil.which(program)]
    if not os.path.exists(STREAM_MODULE):
        missing.append("libnginx-mod-stream")
    if not missing:
        return
    if not shutil.which("apt-get") or (os.geteuid() != 0 and not shutil.which("sudo")):
        raise Failure(f"install these Debian packages first: {' '.join(missing)}")
    print(f"Installing {' '.join(missing)}", file=sys.stderr)
    apt = ([] if os.geteuid() == 0 else ["sudo"]) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    output(*apt, "update", timeout=600)
    output(*apt, "install", "--yes", "--no-install-recommends", *missing, timeout=600)


def describe(haproxy):
    def version(*command):
        return re.search(r"\d+(\.\d+)+", output(*command)).group()

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (f"{len(CORES)} cores of {model.group(1) if model else platform.machine()}, {memory:.0f} GiB, "
            f"Linux {version('uname', '-r')}, Java {version(RUNTIME, '-version')}, "
            f"HAProxy {version(*haproxy, '-v')}, nginx {version('nginx', '-v')}.")
