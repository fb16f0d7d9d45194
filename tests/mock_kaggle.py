"""Kaggle's API on loopback, with the paths and fields of kagglesdk's source."""

import hashlib
import json
import sys
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SLUG = "colours"


class MockKaggle(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.slug = SLUG
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.blobs, self.submissions, self.requests = {}, [], []
        self.allowance, self.lists_new, self.gives_page_tokens = 5, True, True
        self.storage_url = self.url  # Where downloads are redirected to.
        self.bytes_a_request = None  # After so many, a download is cut off.
        self.expired = set()  # Tokens.
        self.outcome = {"status": "COMPLETE", "publicScore": "0.75", "privateScore": ""}
        # For each call, what happens to its next requests: an answer, "hang" or "do and hang".
        self.mishaps = defaultdict(list)
        self.closing = threading.Event()

    @contextmanager
    def running(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        with self:
            try:
                yield self
            finally:
                self.closing.set()
                self.shutdown()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):  # A client may hang up.
            super().handle_error(request, address)

    def add(self, content, **fields):
        ref = len(self.submissions) + 1
        self.blobs[f"submitted-{ref}"] = content
        self.submissions.append({"ref": ref, "totalBytes": len(content), **self.outcome, **fields})
        return ref

    def calls(self, name):
        return [headers for called, headers in self.requests if called == name]

    def answer(self, name, asked):
        if asked.get("competitionName", self.slug) != self.slug:
            return 403, {"error": {"code": 403, "message": "Permission denied"}}, {}
        match name:
            case "GenerateAccessToken":
                body = {"token": f"renewed-by-{asked['refreshToken']}", "expiresIn": 3600}
            case "GetCompetition":
                body = {"ref": self.slug, "evaluationMetric": "Roc Auc Score"}
            case "GetSubmissionLimits":
                used = len(self.submissions)
                body = {"numToday": used, "numTotal": used, "numAllowedNow": self.allowance - used}
            case "StartSubmissionUpload":
                token = f"upload-{len(self.requests)}"
                body = {"token": token, "createUrl": f"{self.url}/storage/{token}?signature=s1gned"}
            case "CreateSubmission":
                content = self.blobs[asked["blobFileTokens"]]
                body = {"ref": self.add(content, description=asked["submissionDescription"])}
            case "GetSubmission":
                body = self.submissions[asked["ref"] - 1]
            case "ListSubmissions":
                listed, size = self.submissions[::-1] if self.lists_new else [], asked["pageSize"]
                start = int(asked.get("pageToken") or (asked["page"] - 1) * size)
                body = {"submissions": listed[start : start + size]}
                if self.gives_page_tokens and listed[start + size :]:
                    body["nextPageToken"] = str(start + size)
            case "DownloadSubmission":
                address = f"{self.storage_url}/storage/submitted-{asked['submissionId']}"
                return 302, {}, {"Location": address}
            case "DownloadDataFiles":
                return 302, {}, {"Location": f"{self.storage_url}/storage/data"}
        return 200, body, {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        name, asked = self.path.rpartition("/")[2], json.loads(self.body())
        if self.headers.get("Authorization", "").removeprefix("Bearer ") in self.server.expired:
            self.server.mishaps[name].insert(0, (401, {"code": 401, "message": "Expired"}, {}))
        self.serve(name, lambda: self.server.answer(name, asked))

    def do_PUT(self):
        content = self.body()

        def store():
            self.server.blobs[self.blob()] = content
            return 200, {}, {}

        self.serve("PUT", store)

    def do_GET(self):
        content, limit = self.server.blobs[self.blob()], self.server.bytes_a_request
        headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
        resumes = self.headers.get("If-Range") == headers["ETag"]
        rest = content[int(self.headers["Range"][6:-1]) :] if resumes else content
        headers["Content-Length"] = len(rest)
        self.serve("GET", lambda: (206 if resumes else 200, rest[:limit], headers))

    def serve(self, name, work):
        self.server.requests.append((name, dict(self.headers)))
        mishap = self.server.mishaps[name].pop(0) if self.server.mishaps[name] else None
        if mishap == "do and hang":
            work()
        if isinstance(mishap, str):
            self.server.closing.wait()
            return
        status, body, headers = mishap or work()
        is_json = isinstance(body, dict)
        content = json.dumps(body).encode() if is_json else body
        self.send_response(status)
        kind = "application/json" if is_json else "application/octet-stream"
        for key, value in {"Content-Type": kind, "Content-Length": len(content), **headers}.items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(content)

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def blob(self):
        return self.path.removeprefix("/storage/").partition("?")[0]

    def log_message(self, *_):
        pass
