import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: object
    body: bytes


class Server:
    """An HTTP server on loopback. A route is a reply, or a function from request to reply.

    A reply is (status, headers, content), or an iterator of the very bytes to send.
    """

    def __init__(self, tls=None):
        self.routes, self.requests = {}, []
        self.login = None
        self.closing = threading.Event()
        self.fallback = lambda request: (404, {}, {"message": "Not Found"})
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.handle_error = lambda *_: None
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _handler(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = Request(self.command, self.path, self.headers, body)
                server.requests.append(request)
                route = server.routes.get(self.path.partition("?")[0], server.fallback)
                if server.login and self.headers["Authorization"] != server.login:
                    route = 401, {"WWW-Authenticate": "Basic"}, b""
                reply = route(request) if callable(route) else route
                if reply is None:
                    return
                if isinstance(reply, Iterator):
                    for piece in reply:
                        self.wfile.write(piece)
                    return
                status, headers, content = reply
                if not isinstance(content, bytes):
                    content = json.dumps(content).encode()
                    headers = {"Content-Type": "application/json", **headers}
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(content)

            do_GET = do_HEAD = do_POST = do_PATCH = answer

            def log_message(self, *_):
                pass

        return Handler
