"""The SDK's calls, with what it lacks: time-outs, patience, paging and errors that name the fix."""

import itertools
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import Any

import requests
from kagglesdk import KaggleClient
from kagglesdk.competitions.types import competition_api_service as messages

from leadline.core.errors import UserError
from leadline.experiments.attempt import printable
from leadline.experiments.kaggle.credentials import ADVICE, find_credentials

TIMEOUT = 60.0
TRIES = 4
PAGE_SIZE = 20
MAX_PAUSE = 120.0


class Refused(UserError):
    """Kaggle answered no, so the request had no effect."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Unanswered(UserError):
    """The request may or may not have had its effect."""


class TimingOut(requests.adapters.HTTPAdapter):
    def send(self, request: Any, **options: Any) -> Any:  # type: ignore[override]
        options["timeout"] = TIMEOUT
        return super().send(request, **options)


def parse_slug(text: str) -> str:
    """From the slug itself, or the address of any of the competition's pages."""
    found = re.fullmatch(
        r"(?:\S*kaggle\.com/(?:c|competitions)/([\w-]+)\S*|([\w-]+))", text.strip()
    )
    if not found:
        raise UserError(
            f"'{text}' is no competition. Give SLUG as in kaggle.com/competitions/SLUG."
        )
    return found[1] or found[2]


@contextmanager
def connect(slug: str) -> Iterator["Competition"]:
    # With a token, the SDK looks for none. Its choice cannot be changed once it is made.
    with KaggleClient(user_agent="leadline", api_token="replaced below") as client:
        yield Competition(slug, client)


class Competition:
    def __init__(self, slug: str, client: KaggleClient) -> None:
        self.slug, self.api = slug, client.competitions.competition_api_client
        self.session, self.untried = client.http_client()._session, find_credentials(client)
        for scheme in ("http://", "https://"):
            self.session.mount(scheme, TimingOut())
        if not self.use_next_credentials():
            raise UserError(f"Found no Kaggle credentials. {ADVICE}")

    def use_next_credentials(self) -> bool:
        self.session.auth = None  # Renewing a login must not send what was just refused.
        if credentials := next(self.untried, None):
            self.session.auth = self.credentials = credentials
        return bool(credentials)

    def about(self) -> Any:
        return self.call("GetCompetition", competition_name=self.slug)

    def limits(self) -> Any:
        """None if Kaggle does not tell. It enforces them in any case."""
        with suppress(UserError):
            return self.call("GetSubmissionLimits", repeatable=False, competition_name=self.slug)
        return None

    def submissions(self) -> Iterator[Any]:
        """Newest first. Pages go by token, or by number where a full page gives no token."""
        seen, token = set[int](), ""
        for number in itertools.count(1):
            paging: dict[str, Any] = {
                "page_size": PAGE_SIZE,
                "page_token": token,
                "page": None if token else number,
            }
            page = self.call("ListSubmissions", competition_name=self.slug, **paging)
            new = [listed for listed in page.submissions or [] if listed.ref not in seen]
            seen.update(submission.ref for submission in new)
            yield from new
            token = page.next_page_token
            if not new or not (token or len(page.submissions) == PAGE_SIZE):
                return

    def submission(self, ref: int) -> Any:
        """None while Kaggle does not know a new one yet."""
        try:
            return self.call("GetSubmission", ref=ref)
        except Refused as refusal:
            if refusal.status != 404:
                raise
        return None

    def upload(self, name: str, content: bytes) -> str:
        """Returns the token that submits the file. Until then, nothing is spent."""
        started = self.call(
            "StartSubmissionUpload",
            competition_name=self.slug,
            file_name=name,
            content_length=len(content),
            last_modified_epoch_seconds=int(time.time()),
        )

        def put() -> None:
            # The address is signed, and is not Kaggle's API, so it gets no credentials. A stream
            # has the time-out for each block, where bytes would have it for the whole file.
            requests.put(started.create_url, BytesIO(content), timeout=TIMEOUT).raise_for_status()

        try:
            self.patiently(put)
        except UserError as error:
            status = f" with HTTP {error.status}" if isinstance(error, Refused) else ""
            raise UserError(
                f"The upload failed{status}, and no submission was spent. Try again."
            ) from None
        return started.token

    def create_submission(self, token: str, description: str) -> Any:
        fields = {"blob_file_tokens": token, "submission_description": description}
        return self.call("CreateSubmission", repeatable=False, competition_name=self.slug, **fields)

    def call(self, name: str, repeatable: bool = True, **fields: Any) -> Any:
        return self.patiently(lambda: self.send(name, fields), repeatable)

    def send(self, name: str, fields: dict[str, Any]) -> Any:
        request = getattr(messages, f"Api{name}Request")()
        for field, value in fields.items():
            setattr(request, field, value)
        while True:
            try:
                return getattr(self.api, re.sub(r"\B([A-Z])", r"_\1", name).lower())(request)
            except requests.HTTPError as error:
                fault, refused = self.explain(error.response), self.credentials.place
                if getattr(fault, "status", None) != 401 or not self.use_next_credentials():
                    raise
                if self.credentials.place != refused:
                    print(f"Kaggle refused {refused}, so {self.credentials.place} is used.")

    def patiently(self, action: Callable[[], Any], repeatable: bool = True) -> Any:
        """Errors are raised without their causes, whose text can hold a signed address."""
        for tried in range(1, TRIES + 1):
            pause = 2.0 ** (tried - 1)
            try:
                return action()
            except requests.HTTPError as error:
                assert error.response is not None
                fault = self.explain(error.response)
                if (asked := error.response.headers.get("Retry-After", "")).isdigit():
                    pause = float(asked)
            except requests.Timeout:
                fault = Unanswered(
                    f"Kaggle timed out: no answer in {TIMEOUT:g} s. Try again later."
                )
            except (requests.RequestException, json.JSONDecodeError):
                fault = Unanswered(
                    "The connection to Kaggle failed. Check your network and try again."
                )
            may_repeat = fault.status == 429 if isinstance(fault, Refused) else repeatable
            if not may_repeat or tried == TRIES or pause > MAX_PAUSE:
                break
            time.sleep(pause)
        raise fault

    def explain(self, response: Any) -> UserError:
        status, reason = response.status_code, ""
        with suppress(ValueError, AttributeError, TypeError):
            body = response.json()
            body = body.get("error", body)
            reason = self.cleaned(body.get("message", ""))
            # The API can put an error's code in the body of an HTTP 200.
            status = status if status >= 400 else int(body.get("code"))
        says = f' It says: "{reason}"' if reason else ""
        if status >= 500 or status in (200, 408):
            return Unanswered(f"Kaggle failed with HTTP {status}. Try again later.{says}")
        wait = response.headers.get("Retry-After", "")
        page = f"https://www.kaggle.com/competitions/{self.slug}"
        advice = {
            401: f"Kaggle refused the credentials in {self.credentials.place}. {ADVICE}",
            403: f"Kaggle denied access to '{self.slug}'. Accept its rules at {page}/rules, "
            "or check the name.",
            404: f"Kaggle has no competition '{self.slug}', or it is closed. Check {page}.",
            429: "Kaggle is limiting your requests (HTTP 429). Try again "
            + (f"in {wait} s." if wait.isdigit() else "in a few minutes."),
        }
        return Refused(
            advice.get(status, f"Kaggle refused the request (HTTP {status}).") + says, status
        )

    def cleaned(self, text: str) -> str:
        """Kaggle's words, fit to print."""
        return printable(text.replace(self.credentials.secret, "***")).strip()
