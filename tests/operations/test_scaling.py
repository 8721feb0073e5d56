"""Several machines, played by processes with data folders of their own, on real PostgreSQL and Redis."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg

from tests import services
from tests.api.client import RATINGS
from tests.installation import SUMMARIES, migrated_postgres
from tests.operations.visiting import RemoteApi, fetch, first_token, rate_round
from tests.services import scaled_out, wait_until

# On a busy machine, a handshake can take longer than a request would wait.
PATIENT = "from django.conf import settings; settings.SENDING_OPTIONS = {'max_retries': 0}\n"


def health(server):
    status, text, _ = fetch(f"{server.url}/health/")
    return status, json.loads(text)


def test_two_web_servers_and_two_workers_start_together_share_the_work_and_outlast_outages(
    redis, machine, subtests
):
    with services.postgres() as postgres:  # Its own, since it is restarted.
        shared = scaled_out(postgres, redis) | {"D2S_LEASE_SECONDS": "8"}
        machines = [machine(name, **shared) for name in ("web-1", "web-2", "cpu", "gpu")]
        with ThreadPoolExecutor() as pool:  # All four find the database empty, and migrate it.
            starting = pool.map(lambda each: each.serve("serve", "--no-worker"), machines[:2])
            workers = [
                each.start("worker", "--queue", each.folder.name, "--device", "cpu") for each in machines[2:]
            ]
            one, two = servers = list(starting)
        token = first_token(machines[0])
        first, second = RemoteApi(one, token), RemoteApi(two, token)
        wait_until(lambda: health(two) == (200, {"database": True, "queues": {"gpu": True, "cpu": True}}))
        queues = first.get("queues/")["results"]
        assert [worker["device"] for queue in queues for worker in queue["workers"]] == ["cpu", "cpu"]

        def analyse(name):
            return first.post("analyses/", file=(name, RATINGS))

        with subtests.test("a worker reads the file that a web server stored"):
            assert second.result_of(analyse("one.csv"))
            workers[0].expect(r"Job 1 \(results.analyse\) started(?s:.*)Job 1 ended after .*: done")

        with subtests.test("a rater goes from one web server to the other"):
            machines[1].run("study", "create", "s", "--outputs", SUMMARIES, "--raters", 4, "--rounds", 2)
            link = machines[1].run("study", "open", "s").stdout.split()[-1]
            here, there = (fetch(link.replace(two.url, each.url), {"nonce": 1})[2] for each in servers)
            assert here.replace(one.url, two.url) == there
            rate_round(here)
            assert "Round 2 of 2" in fetch(there)[1]

        with subtests.test("Redis hangs, dies, and comes back empty"):
            redis.process.send_signal(signal.SIGSTOP)
            lost = analyse("two.csv")
            one.expect("Job 2 will be sent again.*Timeout")
            redis.stop()
            refused = analyse("three.csv")
            redis.start()
            unnamed = {"reading": None}  # That part names the file.
            assert second.result_of(lost) | unnamed == second.result_of(refused) | unnamed

        with subtests.test("PostgreSQL restarts"):
            postgres.stop()
            assert health(one) == (503, {"database": False, "queues": None})
            assert fetch(here)[0] >= 500
            workers[0].expect("A heartbeat was missed")
            postgres.start()
            assert "Round 2 of 2" in fetch(here)[1]
            assert second.result_of(analyse("four.csv"))

        assert [process.stop() for process in (*servers, *workers)] == [0] * 4
        with psycopg.connect(shared["DATABASE_URL"]) as database:
            assert database.execute("SELECT count(*) FROM jobs_worker").fetchone() == (0,)
        logs = "".join(process.log.read_text() for process in (*servers, *workers))
        assert "/rate/<code>/" in logs
        assert token not in logs
        assert here.split("/")[-2] not in logs


def test_every_process_needs_the_one_key_until_it_is_changed_on_purpose(postgres, redis, machine):
    shared = scaled_out(postgres, redis) | {"DATABASE_URL": migrated_postgres(postgres)}
    ours, other = machine("ours", **shared), machine("other", **shared | {"SECRET_KEY": ""})
    assert "needs the same SECRET_KEY" in other.run("worker", "--queue", "cpu", check=False).stderr

    ours.run("corpus", "list")
    other.environment["SECRET_KEY"] = "another"
    assert "is not the one" in other.run("worker", "--queue", "cpu", check=False).stderr
    other.run("rekey")
    assert "is not the one" in ours.run("corpus", "list", check=False).stderr


def test_files_go_through_a_private_bucket_and_into_backups(postgres, redis, machine, tmp_path):
    with services.running(services.SeaweedFS(tmp_path)) as s3:
        shared = scaled_out(postgres, redis) | s3.environment | {"DATABASE_URL": migrated_postgres(postgres)}
        web = machine("web", **shared)
        machine("worker", **shared).start("worker", "--queue", "cpu")
        api = RemoteApi(web.serve("serve", "--no-worker"), first_token(web))
        assert api.result_of(api.post("analyses/", file=("ratings.csv", RATINGS)))

        (stored,) = s3.client.list_objects_v2(Bucket="d2s")["Contents"]
        assert (stored["Size"], fetch(f"{s3.url}/d2s/{stored['Key']}")[0]) == (len(RATINGS), 403)
        assert "1 stored file " in web.run("backup", tmp_path / "backup.zip").stdout

        s3.client.delete_object(Bucket="d2s", Key=stored["Key"])
        machine("new", **s3.environment).run("restore", tmp_path / "backup.zip")
        assert s3.client.get_object(Bucket="d2s", Key=stored["Key"])["Body"].read().decode() == RATINGS


def test_redis_over_tls_is_used_only_with_a_trusted_certificate_for_its_name(machine, tmp_path):
    def send(installation, url):
        installation.environment["REDIS_URL"] = url
        script = "from d2s_eval.jobs.queueing import send; print(send(1, 'cpu'))"
        result = installation.run("shell", "--no-imports", "--command", PATIENT + script)
        return result.stdout.strip(), "CERTIFICATE_VERIFY_FAILED" in result.stderr

    with services.running(services.TlsRedis(tmp_path)) as redis:
        installation, by_number = machine("web"), redis.url.replace("localhost", "127.0.0.1")
        assert send(installation, redis.url) == ("False", True)
        installation.environment["SSL_CERT_FILE"] = str(redis.certificate)
        assert send(installation, redis.url) == ("True", False)
        assert send(installation, by_number) == ("False", True)
        del installation.environment["SSL_CERT_FILE"]
        assert send(installation, f"{redis.url}?ssl_ca_certs={redis.certificate}") == ("True", False)
        assert send(installation, f"{by_number}?ssl_ca_certs={redis.certificate}") == ("False", True)
