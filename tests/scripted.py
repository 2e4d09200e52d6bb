"""Models that say what a test tells them to. They test logic, and say nothing about any real model."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tieout.models import Reply


def plan(*change, kinds=("change",), create=(), delete=()):
    return {"steps": ["Make the edit."], "kinds": kinds, "change": change, "create": create, "delete": delete}


def actions(*listed):
    return {"actions": listed}


def replace(find, text, **more):
    return {"op": "replace", "find": find, "text": text, **more}


def script(code):
    return {"op": "script", "code": code}


NO_CHANGE_OF_MEANING = {"changes": []}


class Scripted:
    """Gives its replies in order, and then repeats the last. A reply may be a function of the query."""

    name = "scripted"

    def __init__(self, *replies):
        self.replies, self.queries = replies, []

    async def complete(self, query):
        reply = self.replies[min(len(self.queries), len(self.replies) - 1)]
        self.queries.append(query)
        reply = reply(query) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        return reply if isinstance(reply, Reply) else Reply(reply if isinstance(reply, str) else json.dumps(reply))

    def heard(self, call):
        return "\n".join(message.text for message in self.queries[call].messages)


class Server:
    """Speaks the OpenAI, Anthropic and Google protocols on loopback.

    A reply is JSON for the model to say, (status, headers) for a failure, or a number of seconds to stall. It may
    be a function of the request.
    """

    def __init__(self, *replies):
        self.replies, self.requests = replies, []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                reply = outer.replies[min(len(outer.requests), len(outer.replies) - 1)]
                reply = reply(body) if callable(reply) else reply
                outer.requests.append({"time": time.monotonic(), "headers": str(self.headers), "body": body})
                if isinstance(reply, float):
                    outer.stopping.wait(reply)
                    return
                status, headers = reply if isinstance(reply, tuple) else (200, {})
                failure = {"error": {"code": status, "message": f"no good: {self.headers['Authorization']}"}}
                data = json.dumps(_answer(self.path, reply) if status == 200 else failure).encode()
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *arguments):
                pass

        self.stopping = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()


def _answer(path, reply):
    cut = isinstance(reply, Reply) and reply.truncated
    text = reply.text if isinstance(reply, Reply) else json.dumps(reply)
    if "/messages" in path:
        content, usage = [{"type": "text", "text": text}], {"input_tokens": 100, "output_tokens": 10}
        stop = "max_tokens" if cut else "end_turn"
        return {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": "m",
            "content": content,
            "stop_reason": stop,
            "usage": usage,
        }
    if "generateContent" in path:
        said = {
            "content": {"role": "model", "parts": [{"text": text}]},
            "finishReason": "MAX_TOKENS" if cut else "STOP",
        }
        return {"candidates": [said], "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10}}
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {
        "id": "c",
        "object": "chat.completion",
        "created": 1,
        "model": "gpt-4o",
        "choices": [choice],
        "usage": usage,
    }
