"""Structured logs on standard error: readable in a terminal, JSON lines anywhere else."""

import logging
import re
import sys
from typing import Any

import structlog

logging.getLogger("gridhunt").addHandler(logging.NullHandler())

# Silent until `start_logging`, so that a notebook or a progress line is not disturbed.
log = structlog.wrap_logger(
    logging.getLogger("gridhunt"),
    processors=[structlog.stdlib.filter_by_level, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
    wrapper_class=structlog.stdlib.BoundLogger,
)


def without_secret(text: object) -> str:
    """Masks the places where a password can stand: in a URL, and where Redis repeats a command that it does not know.

    Masking the password's own text would give it away whenever it is a word that the log is known to hold.
    """
    return re.sub(r"(?<=://)\S*(?=@)|(?<=with args beginning with: ).*", "***", str(text))


def start_logging() -> None:
    """Sends our logs and our libraries' warnings to standard error, with secrets taken out."""

    def scrub(_logger: object, _method: str, event: Any) -> Any:
        return {key: without_secret(value) if isinstance(value, str) else value for key, value in event.items()}

    processors: list[Any] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.stdlib.ProcessorFormatter.remove_processors_meta,
        structlog.processors.format_exc_info,
        scrub,
        structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer(),
    ]
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processors=processors))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("gridhunt").setLevel(logging.INFO)
