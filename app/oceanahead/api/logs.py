"""The log: one JSON object on each line of standard error."""

import asyncio
import logging
import sys
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import orjson

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_BATCH_SECONDS = 0.1
# A pipe keeps a write of up to 4,096 bytes in one piece, so workers' lines do not mix.
_ONE_WRITE = 4096


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": _writable(record.getMessage().strip()),
        }
        if current := request_id.get():
            fields["request_id"] = current
        if record.exc_info:
            fields["traceback"] = _writable(self.formatException(record.exc_info))
        return _line(fields)


def log_config(level: str) -> dict[str, Any]:
    """For `logging.config.dictConfig`. Libraries report warnings and worse."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": f"{__name__}.JsonFormatter"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "error" else "WARNING"},
        "loggers": {name: {"level": level.upper()} for name in ("oceanahead", "uvicorn")},
    }


class RequestLog:
    """A line for each request, written in batches: `logging` would cost a tenth of a small forecast."""

    def __init__(self) -> None:
        self.is_on = logging.getLogger(__name__).isEnabledFor(logging.INFO)
        self._pending: list[dict[str, Any]] = []

    def add(self, fields: dict[str, Any]) -> None:
        if not self._pending:
            asyncio.get_running_loop().call_later(_BATCH_SECONDS, self.flush)
        self._pending.append(fields)

    def flush(self) -> None:
        pending, self._pending = self._pending, []
        text = ""
        for fields in pending:
            line = _line(fields) + "\n"
            if len(text) + len(line) > _ONE_WRITE:
                sys.stderr.write(text)
                text = ""
            text += line
        sys.stderr.write(text)


def _line(fields: dict[str, Any]) -> str:
    return orjson.dumps(fields, option=orjson.OPT_UTC_Z).decode()


def _writable(text: str) -> str:
    """A user's text may hold lone surrogates, which JSON cannot."""
    return text.encode(errors="replace").decode()
