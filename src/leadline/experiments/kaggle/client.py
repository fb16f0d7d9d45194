"""The SDK's calls, with what it lacks: time-outs, patience, paging and errors that name the fix."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import requests
from kagglesdk import KaggleClient
from kagglesdk.competitions.types import competition_api_service as messages

from leadline.core.errors import UserError
from leadline.experiments.attempt import printable
from leadline.experiments.kaggle.credentials import ADVICE, Credentials, find_credentials

TIMEOUT = 60.0
TRIES = 4
LONGEST_PAUSE = 120.0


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
    credentials = find_credentials()
    login = {"api_token": credentials.secret}
    if credentials.username:
        login = {"username": credentials.username, "password": credentials.secret}
    client = KaggleClient(user_agent="leadline", **login)
    with client:
        for scheme in ("http://", "https://"):
            client.http_client()._session.mount(scheme, TimingOut())
        yield Competition(slug, client.competitions.competition_api_client, credentials)


class Competition:
    def __init__(self, slug: str, api: Any, credentials: Credentials) -> None:
        self.slug, self.api, self.credentials = slug, api, credentials

    def about(self) -> Any:
        return self.call("GetCompetition", competition_name=self.slug)

    def limits(self) -> Any:
        return self.call("GetSubmissionLimits", competition_name=self.slug)

    def submissions(self) -> Iterator[Any]:
        """Newest first, from every page."""
        token = None
        while token != "":
            page = self.call("ListSubmissions", competition_name=self.slug, page_token=token)
            yield from page.submissions or []
            token = page.next_page_token if page.next_page_token != token else ""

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

    def download(self, target: Path, call: str, **fields: Any) -> None:
        def fetch() -> None:
            with self.send(call, fields) as response, target.open("wb") as file:
                file.writelines(response.iter_content(1 << 20))

        self.patiently(fetch)

    def call(self, name: str, repeatable: bool = True, **fields: Any) -> Any:
        return self.patiently(lambda: self.send(name, fields), repeatable)

    def send(self, name: str, fields: dict[str, Any]) -> Any:
        request = getattr(messages, f"Api{name}Request")()
        for field, value in fields.items():
            setattr(request, field, value)
        return getattr(self.api, re.sub(r"\B([A-Z])", r"_\1", name).lower())(request)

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
            if not may_repeat or tried == TRIES or pause > LONGEST_PAUSE:
                break
            time.sleep(pause)
        raise fault

    def explain(self, response: requests.Response) -> UserError:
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
            404: f"Kaggle has no competition '{self.slug}'. Check the name against {page}.",
            429: "Kaggle is limiting your requests (HTTP 429). Try again "
            + (f"in {wait} s." if wait.isdigit() else "in a few minutes."),
        }
        return Refused(
            advice.get(status, f"Kaggle refused the request (HTTP {status}).") + says, status
        )

    def cleaned(self, text: str) -> str:
        """Kaggle's words, fit to print."""
        return printable(text.replace(self.credentials.secret, "***")).strip()
