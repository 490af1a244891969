"""A Slurm cluster of one node, on loopback, whose daemons and files are a test's own."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from command import execute, wait_until

PROGRAMS = ["munged", "slurmctld", "slurmd", "sbatch", "scontrol", "squeue", "sinfo", "scancel"]
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node NodeAddr=127.0.0.1 NodeHostname={host} CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
"""


def why_unavailable() -> str:
    missing = [name for name in PROGRAMS if not shutil.which(name)]
    if missing:
        return f"{missing[0]} is not installed"
    return "" if os.geteuid() == 0 else "slurmd needs root"


def free_ports() -> list[int]:
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        return [first.getsockname()[1], second.getsockname()[1]]


@contextlib.contextmanager
def cluster() -> Iterator[dict[str, str]]:
    """Yields the environment that leads Slurm's commands to it, and to no other cluster."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        host = socket.gethostname().split(".")[0]
        text = CONFIGURATION.format(host=host, ports=free_ports(), folder=folder)
        (folder / "slurm.conf").write_text(text)
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        for name in ["state", "spool"]:
            (folder / name).mkdir()
        env = {"SLURM_CONF": str(folder / "slurm.conf")}

        def daemon(*words: str) -> None:
            log = stack.enter_context((folder / f"{words[0]}.log").open("w"))
            process = subprocess.Popen(words, env=os.environ | env, stdout=log, stderr=log)
            stack.enter_context(process)
            stack.callback(process.terminate)

        files = {
            "socket": "munge.socket",
            "key-file": "key",
            "pid-file": "pid",
            "seed-file": "seed",
        }
        daemon("munged", "-F", "--force", *(f"--{k}={folder / v}" for k, v in files.items()))
        wait_until((folder / "munge.socket").exists)
        daemon("slurmctld", "-D")
        daemon("slurmd", "-D", "-N", "node")
        try:
            wait_until(lambda: execute(["sinfo", "-h", "-o", "%t"], env).out.strip() == "idle")
        except TimeoutError:
            raise TimeoutError("".join(log.read_text() for log in folder.glob("*.log"))) from None
        stack.callback(execute, ["scancel", "--partition=all"], env)
        yield env
