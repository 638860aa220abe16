"""Settings, from flags, `TFREPRO_*` variables and `.github/tfrepro.toml`, in that order."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path
from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from tfrepro.errors import BadInput

SETTINGS_FILE = Path(".github/tfrepro.toml")
MAX_RUNS = 100_000

SourceName = Literal["official", "conda-forge"]
SandboxName = Literal["docker", "bubblewrap"]
# GitHub's roles that may be given the right to command the bot, weakest first.
Role = Literal["triage", "write", "maintain", "admin"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TFREPRO_", env_ignore_empty=True, toml_file=SETTINGS_FILE, frozen=True
    )

    format: Literal[1] = 1

    sources: Annotated[tuple[SourceName, ...], NoDecode] = ("official", "conda-forge")
    # False leaves links and remote modules where they are.
    fetch: bool = True
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("tfrepro"))
    cache_limit_gb: PositiveFloat = 20

    sandbox: SandboxName | None = None
    memory_mb: PositiveInt = 4096
    scratch_mb: PositiveInt = 1024
    processes: PositiveInt = 1024
    step_seconds: PositiveFloat = 180
    output_kb: PositiveInt = 4096

    runs: Annotated[int, Field(ge=1, le=MAX_RUNS)] | None = None
    budget: PositiveFloat = 120
    jobs: Annotated[int, Field(ge=1, le=256)] | None = None
    tuning: bool = True

    # The bot. docs/github.md explains each.
    role: Role = "triage"
    on_open: bool = False
    max_runs: Annotated[int, Field(ge=1, le=MAX_RUNS)] = 1000
    repros_dir: Path = Path("repros")
    commit_history: bool = False
    max_reruns: PositiveInt = 200
    rerun_minutes: PositiveFloat = 300
    login: str | None = None
    app_id: str | int | None = None
    github_timeout: PositiveInt = 15
    github_pause: NonNegativeFloat = 1
    github_wait: NonNegativeFloat = 300

    @field_validator("sources", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        return [name.strip() for name in value.split(",")] if isinstance(value, str) else value

    @field_validator("cache_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)


def load_settings(**flags: Any) -> Settings:
    """Resolve the settings. A flag that is None was not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"{SETTINGS_FILE}: {error}") from error
    except ValidationError as error:
        raise BadInput.invalid("settings", error) from error
