"""Settings, read from `OCEANAHEAD_*` environment variables."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote, unquote

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from oceanahead.errors import InvalidInput
from oceanahead.ocean.limits import MAX_BODY_BYTES, MIB

_SQLITE = re.compile(r"sqlite(?:\+pysqlite)?:///(?!:memory:|file:)([^?]+)")
_POSTGRESQL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://(?:[^@/]*@)?(?:\[[\w:.]+\]|[^@/:]*)(?::[0-9]+)?(?:/.*)?")


def sqlite_url(file: Path) -> str:
    return f"sqlite:///{quote(str(file), safe='/: ')}"


def _words(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _database(url: str) -> str:
    if not (_SQLITE.fullmatch(url) or _POSTGRESQL.fullmatch(url)):
        raise ValueError(
            "write it as sqlite:////path/to/sites.db or postgresql://user:password@host:5432/name, "
            "with any @ or / in the password percent-encoded"
        )
    return url


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OCEANAHEAD_", env_ignore_empty=True, frozen=True)

    model_dir: Path | None = None
    cache: bool = True
    cache_seconds: int = Field(3600, gt=0)
    cache_bytes: int = Field(256 * MIB, gt=0)
    redis_url: str | None = Field(None, repr=False)
    database_url: Annotated[str, AfterValidator(_database)] = Field(
        default_factory=lambda: sqlite_url(user_data_path("oceanahead", False) / "sites.db"), repr=False
    )
    api_keys: Annotated[tuple[SecretStr, ...], NoDecode, BeforeValidator(_words)] = ()
    allow_anonymous: bool = False
    allowed_hosts: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_words)] = ()
    buffer_bytes: int = Field(2 * MAX_BODY_BYTES, ge=MAX_BODY_BYTES)
    log_level: Annotated[Literal["info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    demo: bool = False

    @property
    def database_file(self) -> Path | None:
        """Where an SQLite database lies."""
        written = _SQLITE.fullmatch(self.database_url)
        return Path(unquote(written[1])) if written else None

    def check_database_driver(self) -> None:
        if self.database_file is None and find_spec("psycopg") is None:
            raise InvalidInput("bad_setting", "OCEANAHEAD_DATABASE_URL names PostgreSQL: install oceanahead[postgres].")


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        cause = fault["msg"].removeprefix("Value error, ")
        raise InvalidInput("bad_setting", f"OCEANAHEAD_{str(fault['loc'][0]).upper()}: {cause}.") from None
