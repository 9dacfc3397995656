"""A stand-in for Lichess's broadcast push, on loopback. It follows the API's documentation and Lichess's source.

with StandIn() as lichess:          # give lichess.url as the server; the token is TOKEN
    ...
    wait_for(lambda: lichess.moves(ROUND) == ["e4 e5"])
"""

import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import chess.pgn

TOKEN = "lip_sampleToken0123456789"
ROUND, OTHER_ROUND = "Round001", "Round002"


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.rounds = {ROUND: {}, OTHER_ROUND: {}}
        """By round, its games by their GameId."""
        self.requests = []
        """The body of every request."""
        self.refusing = {}
        """By White's name, why that game is refused."""
        self.fault = None
        """An answer for every request: (status, body), with headers if any; or "hang up"."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def address(self, round=ROUND):
        """As an arbiter copies it from the browser."""
        return f"{self.url}/broadcast/sample-open/round-1/{round}#boards"

    def games(self, round=ROUND):
        return list(self.rounds[round].values())

    def moves(self, round=ROUND):
        return [" ".join(node.san() for node in game.mainline()) for game in self.games(round)]

    def answer(self, path, headers, body):
        found = re.fullmatch(r"/api/broadcast/round/(\w+)/push", path)
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"error": "No such token"}
        if found is None or found[1] not in self.rounds:
            return 404, {"error": "Not found"}
        if not headers["Content-Type"].startswith("text/plain") or len(body) > 512 << 10:
            return 413, "Request Entity Too Large"
        stream, answers = io.StringIO(body.decode()), []
        while len(answers) < 100 and (game := chess.pgn.read_game(stream)):
            error = str(game.errors[0]) if game.errors else self.refusing.get(game.headers["White"])
            if error is None:
                self.rounds[found[1]][game.headers["GameId"]] = game
                answers.append({"tags": dict(game.headers), "moves": game.end().ply()})
            else:
                answers.append({"tags": {}, "error": error})
        return 200, {"games": answers}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, fault = self.rfile.read(int(self.headers["Content-Length"])), self.server.fault
        outcome = fault or self.server.answer(self.path, self.headers, body)
        self.server.requests.append(body)
        if outcome == "hang up":
            return
        status, answer, *headers = outcome
        content = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(content)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
