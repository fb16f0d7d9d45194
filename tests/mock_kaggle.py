"""Kaggle's API on loopback, with the paths and fields of kagglesdk's source."""

import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

API = "/api/v1/competitions.CompetitionApiService/"
SLUG, PAGE = "colours", 20


class MockKaggle(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.blobs, self.submissions, self.requests = {}, [], []
        self.allowance, self.lists_new = 5, True
        self.outcome = {"status": "COMPLETE", "publicScore": "0.75", "privateScore": ""}
        # For each call, what happens to its next requests: an answer, "hang" or "do and hang".
        self.mishaps = defaultdict(list)
        self.closing = threading.Event()

    def add(self, content, **fields):
        ref = len(self.submissions) + 1
        self.blobs[f"submitted-{ref}"] = content
        self.submissions.append({"ref": ref, "totalBytes": len(content), **self.outcome, **fields})
        return ref

    def calls(self, name):
        return [headers for called, headers in self.requests if called == name]

    def answer(self, name, asked):
        if asked.get("competitionName", SLUG) != SLUG:
            return 403, {"error": {"code": 403, "message": "Permission denied"}}, {}
        match name:
            case "GetCompetition":
                body = {"ref": SLUG, "evaluationMetric": "Roc Auc Score"}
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
                listed, start = (
                    self.submissions[::-1] * self.lists_new,
                    int(asked.get("pageToken", 0)),
                )
                body = {"submissions": listed[start : start + PAGE]}
                body |= {"nextPageToken": str(start + PAGE)} if listed[start + PAGE :] else {}
            case "DownloadSubmission":
                return (
                    302,
                    {},
                    {"Location": f"{self.url}/storage/submitted-{asked['submissionId']}"},
                )
            case "DownloadDataFiles":
                return 302, {}, {"Location": f"{self.url}/storage/data"}
        return 200, body, {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        name, asked = self.path.removeprefix(API), json.loads(self.body())
        self.serve(name, lambda: self.server.answer(name, asked))

    def do_PUT(self):
        content = self.body()

        def store():
            self.server.blobs[self.blob()] = content
            return 200, {}, {}

        self.serve("PUT", store)

    def do_GET(self):
        self.serve("GET", lambda: (200, self.server.blobs[self.blob()], {}))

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
