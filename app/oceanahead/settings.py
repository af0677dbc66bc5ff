"""Settings, read from `OCEANAHEAD_*` environment variables."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from oceanahead.errors import InvalidInput
from oceanahead.limits import MIB


def _words(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OCEANAHEAD_", env_ignore_empty=True, frozen=True)

    model_dir: Path | None = None
    cache: bool = True
    cache_seconds: int = Field(3600, gt=0)
    cache_bytes: int = Field(256 * MIB, gt=0)
    redis_url: str | None = Field(None, repr=False)
    database_url: str | None = Field(None, repr=False)
    api_keys: Annotated[tuple[SecretStr, ...], NoDecode, BeforeValidator(_words)] = ()
    allow_anonymous: bool = False
    allowed_hosts: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_words)] = ()
    demo: bool = False


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        raise InvalidInput(
            "bad_setting", f"OCEANAHEAD_{str(fault['loc'][0]).upper()}: {fault['msg']}."
        ) from None
