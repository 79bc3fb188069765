import base64
import os
import subprocess
from email.parser import BytesParser
from urllib.parse import urlsplit


def serve_git(root, password=None):
    """A route for `Server`: git's own HTTP backend over a folder, perhaps behind a password."""

    def route(request):
        login = base64.b64decode(request.headers.get("Authorization", "").partition(" ")[2])
        if password and login.decode().partition(":")[2] != password:
            return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
        address = urlsplit(request.path)
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        backend = ["git", "http-backend"]
        reply = subprocess.run(backend, env=env, input=request.body, capture_output=True).stdout
        head, _, body = reply.partition(b"\r\n\r\n")
        headers = dict(BytesParser().parsebytes(head))
        return int(headers.pop("Status", "200")[:3]), headers, body

    return route
