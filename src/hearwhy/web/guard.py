"""Who may ask the app, and what its pages may do."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_UPLOAD = 300_000_000
LARGEST_FORM = 1_000_000
LIMITS = {"takes": LARGEST_UPLOAD, "pictures": LARGEST_UPLOAD, "archives": 20_000_000_000}
OLD_ADDRESS = (
    "This is not the app's address, which is new at every start. Use the tab that the app opened last, "
    "or run “hearwhy serve” to open it."
)
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; "
    "media-src 'self' data: blob:; connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


@dataclass(frozen=True)
class Guard:
    """The token is the first part of every path. A cookie would also be sent to any other server on this machine."""

    app: ASGIApp
    token: str
    hosts: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if refusal := self._refusal(scope):
            await PlainTextResponse(*refusal)(scope, receive, guarded)
        else:
            await self.app({**scope, "root_path": f"/{self.token}"}, receive, guarded)

    def _refusal(self, scope: Scope) -> tuple[str, int] | None:
        headers = Headers(scope=scope)
        given = scope["path"].removeprefix("/").partition("/")[0]
        if headers.get("host") not in self.hosts or headers.get("origin") not in (None, f"http://{headers['host']}"):
            return "This app answers only its own pages, on this computer.", 403
        if not secrets.compare_digest(given.encode(errors="replace"), self.token.encode()):
            return OLD_ADDRESS, 403
        limit = LIMITS.get(scope["path"].rpartition("/")[2], LARGEST_FORM)
        if "transfer-encoding" in headers:
            return "An upload must say how long it is.", 411
        if int(headers.get("content-length", 0)) > limit:
            return f"That is larger than the limit of {limit // 1_000_000} MB.", 413
        return None
