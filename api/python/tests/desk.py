"""A new team on the server at BALLAST_TEST_URL, reached through a relay that a test can break."""

import http.client
import json
import logging
import os
import secrets
import tempfile
import threading
import unittest
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ballast import Client

SERVER = os.environ["BALLAST_TEST_URL"]
logging.getLogger("ballast").addHandler(logging.NullHandler())


class Relay(BaseHTTPRequestHandler):
    """Its server's `faults` are used up one a request, and `fault` applies after them."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else self.server.fault
        if fault == "hang":
            self.server.mended.wait()
        if fault in ("down", "hang"):
            return
        if isinstance(fault, tuple):
            status, content = fault
        else:
            upstream = http.client.HTTPConnection(SERVER.removeprefix("http://"))
            upstream.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Host"})
            reply = upstream.getresponse()
            status, content = reply.status, reply.read()
            upstream.close()
        if fault != "lose the reply":
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = relay

    def log_message(self, *args):
        pass


class Desk(unittest.TestCase):
    """The book has 10,000 USD, of which a new strategy may risk 100 on an order."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder, team = Path(folder.name), f"py-{secrets.token_hex(6)}"
        account = json.dumps({"team": team, "email": f"{team}@example.com", "password": secrets.token_hex()}).encode()
        with urllib.request.urlopen(f"{SERVER}/api/v1/signup", account) as reply:
            self.owner = Client(self.folder / "owner", url=SERVER, token=json.load(reply)["token"], timeout=60)
        self.policy(max_position_pct=500, max_symbol_pct=500, max_exposure_pct=500, max_orders_per_day=100)
        self.token = self.new_token()["token"]

        self.relay = ThreadingHTTPServer(("127.0.0.1", 0), Relay)
        self.relay.requests, self.relay.faults, self.relay.fault, self.relay.mended = [], [], None, threading.Event()
        threading.Thread(target=self.relay.serve_forever, args=(0.01,), daemon=True).start()
        for cleanup in (self.relay.server_close, self.relay.shutdown, self.relay.mended.set):
            self.addCleanup(cleanup)
        self.url = f"http://127.0.0.1:{self.relay.server_port}"

    def new_token(self):
        return self.owner.call("POST", "tokens", name=f"Bot {secrets.token_hex(4)}")

    def policy(self, **settings):
        self.owner.call("PATCH", "policy", **settings)

    def risks(self):
        """Those of the open positions and of the reserved orders."""
        room = self.owner.call("GET", "room")
        return room["position_risk"], room["reserved_risk"]

    def equity(self):
        return self.owner.call("GET", "room")["equity"]
