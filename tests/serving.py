"""A real `chartmark serve` process on a free loopback port, for tests and benchmarks."""

import re
import subprocess
import sys
import time

import httpx
import psutil


class Server:
    """`url` signs a browser in; `client` calls the API."""

    def __init__(self, project, port=0, options=()):
        command = [
            sys.executable,
            "-m",
            "chartmark",
            "serve",
            str(project),
            "--no-browser",
            *options,
        ]
        self.project = project
        self.process = subprocess.Popen(
            [*command, "--port", str(port)], stdout=subprocess.PIPE, encoding="utf-8"
        )
        line = self.process.stdout.readline()
        found = re.search(r"(https?://\S+:(\d+))/(?:\?token=(\S+))?", line)
        assert found, f"The server did not start: {line!r}"
        self.url, self.origin, self.port, self.token = found[0], found[1], int(found[2]), found[3]
        self.client = httpx.Client(
            base_url=f"{self.origin}/api",
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=120,
            trust_env=False,
        )

    def call(self, method, path, body=None):
        return self.client.request(method, path, json=body).raise_for_status().json()

    def wait_for(self, condition, seconds=180):
        """Poll until the condition gives something true, and return that."""
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "Timed out"
            time.sleep(0.05)
        return result

    def kill(self, children=False):
        others = psutil.Process(self.process.pid).children() if children else []
        for process in (self.process, *others):
            process.kill()
        self.stop()

    def stop(self):
        self.client.close()
        self.process.terminate()
        self.process.wait(30)
        self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()
