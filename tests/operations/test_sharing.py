"""`serve --share`, through a real SSH server on loopback."""

import psutil

from tests.installation import SUMMARIES
from tests.operations.tunnels import SshServer
from tests.operations.visiting import fetch, rate_round
from tests.services import free_port, is_listening, running, wait_until

URL = "https://rate.example.org"


def test_a_rater_carries_on_after_the_tunnel_drops_and_nothing_else_can_be_reached(installation, tmp_path):
    port = free_port()
    far_end = f"http://127.0.0.1:{port}"  # The host's proxy would pass requests to this.
    with running(SshServer(tmp_path)) as host:
        installation.environment["PATH"] = host.path
        options = ["--share", "--ssh", "relay", "--remote-port", port, "--share-url", URL]
        server = installation.serve("serve", "--no-worker", *options)
        assert server.link("shared at") == URL
        invitation = server.link("first researcher")
        assert "Create your account" in fetch(invitation)[1]

        installation.run("study", "create", "s", "--outputs", SUMMARIES, "--raters", 4, "--rounds", 2)
        link = installation.run("study", "open", "s").stdout.split()[-1]
        assert link.startswith(f"{URL}/join/")
        _, page, address = fetch(link.replace(URL, far_end), {"nonce": 1}, Host="rate.example.org")
        assert "Round 1 of 2" in page
        for path in ("/", "/sign-in/", "/health/", "/api/openapi.json", invitation.removeprefix(server.url)):
            assert fetch(far_end + path, Host=server.url.removeprefix("http://"))[0] == 404

        host.stop()
        server.expect("The tunnel is down")
        host.start()
        server.expect("The tunnel is back")
        assert "Round 2 of 2" in rate_round(address)

        family = psutil.Process(server.process.pid).children(recursive=True)
        (client,) = [process for process in family if process.name() == "ssh"]
        server.process.kill()
        wait_until(lambda: not is_listening(port), 10)
        assert not client.is_running() or client.status() == psutil.STATUS_ZOMBIE
    assert "Traceback" not in server.log.read_text()
