"""An OpenAI-compatible endpoint on loopback that answers as it is told to."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return {"model": "told", "choices": [choice]}


ANSWER = completion("Sure:\n- **One**\n- Two")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.path, self.headers["Authorization"], question))
        status, answer, seconds, *headers = self.reply_to(question)
        time.sleep(seconds)
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Location", "/elsewhere")
        for name, value in dict(*headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def reply_to(self, question):
        for option, message in self.server.rejects.items():
            if option in question:
                return 400, {"error": {"message": message}}, 0
        with suppress(IndexError):
            return self.server.script.pop(0)
        return self.server.reply(question)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server():
    """Put (status, answer, seconds to wait, and perhaps headers) in its `script`; what it was `asked` is kept.

    It refuses a question with any option that it `rejects`, with the message given there. Once the script is used
    up, its function `reply` answers.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.asked, server.rejects = [], [], {}
        server.reply = lambda question: (200, ANSWER, 0)
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
