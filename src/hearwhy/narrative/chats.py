"""Language models behind one interface: an OpenAI-compatible endpoint, and a Hugging Face model on this machine."""

import ipaddress
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from textwrap import shorten
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import urlsplit

from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import InputError
from hearwhy.core.text import number
from hearwhy.narrative.prompt import Messages

if TYPE_CHECKING:
    from httpx import Response

TEMPERATURE = 0.1
TIMEOUT_S = 120.0
LONGEST_WAIT_S = 20.0
MOST_TOKENS = 900
SAMPLING = {"temperature": TEMPERATURE, "max_tokens": MOST_TOKENS}
LONGEST_ERROR = 300
CHAT_FILES = (
    "generation_config.json",
    "chat_template.jinja",
    "tokenizer.json",
    "tokenizer.model",
    "vocab.json",
    "merges.txt",
    "added_tokens.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
)


class NoAnswer(Exception):
    """The model gave nothing that can be used. The message says why, and holds none of its text."""


class Chat(Protocol):
    """`is_remote` says that what it is told leaves this program."""

    @property
    def name(self) -> str: ...

    @property
    def is_remote(self) -> bool: ...

    def answer(self, messages: Messages) -> str:
        """To a prompt that asks for a JSON object."""


def open_chat(model: PathLike | None, endpoint: str | None) -> Chat | None:
    """None is the built-in writer."""
    if model is None or model == "built-in":
        if endpoint:
            raise InputError("--endpoint needs the name of a model that it serves. Give that with --writer.")
        return None
    if endpoint is None:
        return LocalChat(os.fspath(model))
    with suppress(ValueError):
        if urlsplit(endpoint).scheme in ("http", "https") and urlsplit(endpoint).hostname:
            return Endpoint(endpoint, os.fspath(model))
    raise InputError(f"--endpoint '{endpoint}' is no web address. Give one such as http://localhost:8000/v1.")


def json_object(answer: str) -> dict[str, Any]:
    """The first one in it, with its keys in lower case."""
    try:
        found = json.JSONDecoder(strict=False).raw_decode(answer[answer.index("{") :])[0]
    except ValueError:
        raise NoAnswer("its answer is not JSON") from None
    return {key.lower(): value for key, value in found.items()}


@dataclass(frozen=True)
class Endpoint:
    """The key, if one is needed, is in HEARWHY_API_KEY. No other service's key is ever sent."""

    url: str
    name: str
    refused_settings: set[str] = field(default_factory=set, compare=False)
    is_remote = True

    def answer(self, messages: Messages) -> str:
        response = self._post(messages)
        # Local servers need a limit and a low temperature. OpenAI's reasoning models refuse each, by its name.
        while response.status_code in (400, 422):
            named = {name for name in SAMPLING if name in _error_text(response)} - self.refused_settings
            if not named:
                break
            self.refused_settings.update(named)
            response = self._post(messages)
        if response.status_code == 429:  # the caller's next request then comes after the wait
            wait_s = number(response.headers.get("Retry-After", "")) or 1.0
            time.sleep(min(max(wait_s, 0.0), LONGEST_WAIT_S))
        if response.status_code != 200:
            raise NoAnswer(f"the endpoint answered with status {response.status_code}{_quoted(_error_text(response))}")
        with suppress(ValueError, LookupError, TypeError):
            choice = response.json()["choices"][0]
            message = choice["message"]
            if choice.get("finish_reason") == "length" and "}" not in (message["content"] or ""):
                raise NoAnswer("its answer was cut off at the limit of tokens")
            if isinstance(message["content"], str) and not message.get("refusal"):
                return message["content"]
        raise NoAnswer("it refused, or its answer has no text")

    def _post(self, messages: Messages) -> Response:
        import httpx

        key = _key()
        url = self.url.rstrip("/").removesuffix("/chat/completions")
        settings = {name: value for name, value in SAMPLING.items() if name not in self.refused_settings}
        try:
            return httpx.post(
                f"{url}/chat/completions",
                json={"model": self.name, "messages": messages, **settings},
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=TIMEOUT_S,
                trust_env=not _is_loopback(str(urlsplit(url).hostname)),  # a proxy would take it off the machine
            )
        except httpx.TimeoutException:
            raise NoAnswer(f"it did not answer within {TIMEOUT_S:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise NoAnswer(f"the endpoint cannot be reached{_quoted(str(error))}") from None


def _key() -> str:
    key = os.environ.get("HEARWHY_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("HEARWHY_API_KEY holds a character that no key has. Copy the key again.")
    return key


def _error_text(response: Response) -> str:
    """OpenAI's form has it in `error.message`. Any other body is taken whole."""
    with suppress(ValueError, LookupError, TypeError):
        return str(response.json()["error"]["message"])
    return response.text


def _quoted(error: str) -> str:
    """Fit for a report. A service may echo the key, whole or with its middle starred."""
    if key := _key():
        error = error.replace(key, "[key]")
    words = ["[key]" if "***" in word else word for word in error.split()]
    return f" ({shorten(' '.join(words), LONGEST_ERROR)})" if words else ""


@dataclass(frozen=True)
class LocalChat:
    checkpoint: str
    is_remote = False

    @property
    def name(self) -> str:
        from hearwhy.networks.checkpoints import public_name

        return public_name(self.checkpoint)

    def answer(self, messages: Messages) -> str:
        from hearwhy.networks.base import seeded

        tokenizer, model = self._loaded
        opening = '{"'  # a small model keeps to JSON only once it has begun
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False) + opening
        given = tokenizer(prompt, return_tensors="pt", add_special_tokens=False)
        with seeded(next(self._calls)), _quiet():
            written = model.generate(
                **given,
                do_sample=True,
                temperature=TEMPERATURE,
                max_new_tokens=MOST_TOKENS,
                stop_strings="}",
                tokenizer=tokenizer,
            )
        return opening + str(tokenizer.decode(written[0, given.input_ids.shape[1] :], skip_special_tokens=True))

    @cached_property
    def _calls(self) -> Iterator[int]:
        """Each call has a seed of its own, so that repeats differ and a whole run is the same again."""
        return count()

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        from hearwhy.networks.checkpoints import folder_with, reading, unsupported, weight_files

        with reading(self.checkpoint), _quiet():
            weight_files(self.checkpoint)
            folder = folder_with(self.checkpoint, CHAT_FILES)  # given a name, transformers asks the hub each time
            try:
                tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
                model = AutoModelForCausalLM.from_pretrained(folder, trust_remote_code=False, use_safetensors=True)
            except ValueError as error:
                raise unsupported(self.checkpoint, str(error).splitlines()[0].rstrip(".")) from None
        if not tokenizer.chat_template:
            raise InputError(f"'{self.checkpoint}' is no chat model. Name one that was tuned on instructions.")
        return tokenizer, model.eval()


@contextmanager
def _quiet() -> Iterator[None]:
    from transformers import logging

    level = logging.get_verbosity()
    has_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
