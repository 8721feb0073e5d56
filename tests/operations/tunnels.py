"""Stand-ins for the far ends of a tunnel, all on loopback: a program named cloudflared, and a real SSH server."""

import getpass
import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.services import free_port, is_listening, require, wait_until

# It prints what cloudflared does, and notes how it was started. A test then visits the port that it was given.
CLOUDFLARED = """
import json, os, pathlib, sys, time
folder = pathlib.Path(__file__).parent
with (folder / "runs").open("a") as runs:
    print(json.dumps({"pid": os.getpid(), "arguments": sys.argv[1:]}), file=runs)
if (folder / "offline").exists():
    sys.exit('failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": no such host')
if "run" not in sys.argv:
    print("INF Requesting new quick Tunnel on trycloudflare.com...", file=sys.stderr)
    print(f"INF |  https://run-{os.getpid()}.trycloudflare.com  |", file=sys.stderr)
print("INF Registered tunnel connection connIndex=0", file=sys.stderr)
while not (folder / "forgotten").exists():
    time.sleep(0.1)
(folder / "forgotten").unlink()
print('ERR Register tunnel error from server side error="Unauthorized: Tunnel not found"', file=sys.stderr)
time.sleep(600)
"""


def install(folder, name, script):
    """Write a program, and return a PATH on which it comes first."""
    (folder / name).write_text(script)
    (folder / name).chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def install_cloudflared(folder):
    return install(folder, "cloudflared", f"#!{sys.executable} -S\n{CLOUDFLARED}")


class SshServer:
    """An sshd that lets one new key forward ports, and do nothing else."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.program = require("sshd", *Path("/usr/sbin").glob("sshd"))
        for name in ("host-key", "user-key"):
            keygen = [require("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / name]
            subprocess.run(keygen, check=True)
        (folder / "known-hosts").write_text(
            f"[127.0.0.1]:{self.port} {(folder / 'host-key.pub').read_text()}"
        )
        (folder / "sshd.conf").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host-key\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user-key.pub\nStrictModes no\nUsePAM yes\nMaxSessions 0\n"
            "AuthenticationMethods publickey\nAllowTcpForwarding remote\n"
        )
        (folder / "ssh.conf").write_text(
            f"Host relay\nHostName 127.0.0.1\nPort {self.port}\nUser {getpass.getuser()}\nIdentityAgent none\n"
            f"IdentityFile {folder}/user-key\nIdentitiesOnly yes\nUserKnownHostsFile {folder}/known-hosts\n"
        )
        # This is the real ssh, kept from the developer's own keys and hosts.
        client = shlex.join([require("ssh"), "-F", str(folder / "ssh.conf")])
        self.path = install(folder, "ssh", f'#!/bin/sh\nexec {client} "$@"\n')

    def start(self):
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # As root, it will not start without this.
        command = [self.program, "-D", "-f", self.folder / "sshd.conf", "-E", self.folder / "sshd.log"]
        self.process = subprocess.Popen(command)
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        """Kill the server and its connections."""
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.kill()
        self.process.wait()
