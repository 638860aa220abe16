"""Settings, from flags, `TFREPRO_*` variables and `.github/tfrepro.toml`, in that order."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path
from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from tfrepro.errors import BadInput

SETTINGS_FILE = Path(".github/tfrepro.toml")
OWN_PROFILES = Path(".github/tfrepro/profiles")
MAX_RUNS = 100_000
MAX_PROFILES = 50
MAX_PROFILE_BYTES = 32_000

_PREFIX = "TFREPRO_"
# What a value has to be, by the first words of pydantic's name for the fault.
_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text in quotes",
    "path": "a path in quotes",
    "tuple": "a list",
    "dict": "a table",
    "literal": "{expected}",
    "greater_than_equal": "at least {ge:g}",
    "greater_than": "more than {gt:g}",
    "less_than_equal": "at most {le:,}",
}

SourceName = Literal["official", "conda-forge"]
SandboxName = Literal["docker", "bubblewrap"]
# GitHub's roles that may be given the right to command the bot, weakest first.
Role = Literal["triage", "write", "maintain", "admin"]
VerdictName = Literal[
    "reproduced",
    "flaky",
    "not-reproduced",
    "different-failure",
    "inconclusive",
    "needs-info",
    "unsupported",
]


def _label(name: str) -> str:
    # GitHub's search for a label takes a comma to mean two labels.
    if not 0 < len(name.strip()) <= 50 or "," in name or not name.isprintable():
        raise ValueError(f"{name[:60]!r} is no label: it takes 1 to 50 characters, and no comma")
    return name.strip()


def _program(name: str) -> str:
    if not re.fullmatch(
        r"terraform|opentofu|[a-z0-9][a-z0-9_-]*/[a-z0-9][a-z0-9_-]*", name.lower()
    ):
        raise ValueError("this is terraform, opentofu or a provider such as hashicorp/aws")
    return name.lower()


def _default(value: object, meaning: str) -> Any:
    """`make docs` puts the meaning into the manual's table of settings."""
    return Field(default=value, description=meaning)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    format: Literal[1] = _default(1, "The format of the settings file.")

    sources: Annotated[tuple[SourceName, ...], NoDecode] = _default(
        ("official", "conda-forge"), "Where programs come from, in order."
    )
    fetch: bool = _default(True, "Whether to fetch links and remote modules.")
    module: str | None = _default(
        None, "As `--module`. Unset, a module's checkout serves itself. `none` turns that off."
    )
    # The text of each file in `OWN_PROFILES`, by its name. It goes wherever the settings go.
    profiles: dict[str, str] = {}
    cache_dir: Path = Field(
        default_factory=lambda: user_cache_path("tfrepro"),
        description="Where programs are kept. Unset, it is your user's cache folder.",
    )
    cache_limit_gb: PositiveFloat = _default(20, "The size that the cache is pruned to.")

    sandbox: SandboxName | None = _default(
        None, "`docker` or `bubblewrap`. Unset, tfrepro prefers Docker."
    )
    memory_mb: PositiveInt = _default(4096, "The memory of one sandbox.")
    scratch_mb: PositiveInt = _default(1024, "Its writable space.")
    processes: PositiveInt = _default(1024, "Its processes and threads.")
    step_seconds: PositiveFloat = _default(180, "How long one step may run.")
    output_kb: PositiveInt = _default(4096, "How much one step may print.")

    runs: Annotated[int, Field(ge=1, le=MAX_RUNS)] | None = _default(None, "As `--runs`.")
    budget: PositiveFloat = _default(120, "As `--budget`.")
    jobs: Annotated[int, Field(ge=1, le=256)] | None = _default(
        None, "As `--jobs`. Unset, each core gets a sandbox, if memory allows."
    )
    tuning: bool = _default(True, "As `--tuning`.")
    provoke: bool = _default(True, "As `--provoke`.")

    model: str | None = _default(None, "As `--model`.")
    model_images: bool = _default(False, "Whether the model gets up to 4 screenshots, unmasked.")
    model_rounds: PositiveInt = _default(5, "How many of its drafts are run.")
    model_tokens: PositiveInt = _default(500_000, "Its tokens for one report, in and out.")
    model_seconds: PositiveFloat = _default(1200, "Its time for one report, runs included.")
    model_reply_seconds: PositiveFloat = _default(300, "Its time for one reply.")

    # From here on, they are the bot's.
    role: Role = _default(
        "triage", "The least role that may give commands: `triage`, `write`, `maintain` or `admin`."
    )
    on_open: bool = _default(False, "Whether the bot runs each new issue.")
    ask_on_open: bool = _default(False, "Whether it then asks the reporter for what is missing.")
    max_followups: Annotated[int, Field(ge=0, le=20)] = _default(
        3, "How often a reporter's answers may rerun one issue."
    )
    model_on_open: bool = _default(False, "Whether anybody's new issue may spend the model's key.")
    labels: Annotated[dict[VerdictName, Annotated[str, AfterValidator(_label)]], NoDecode] = (
        _default({}, 'Your own labels, such as `{ reproduced = "confirmed" }`.')
    )
    max_runs: Annotated[int, Field(ge=1, le=MAX_RUNS)] = _default(
        1000, "The most that `runs=` may ask for."
    )
    repros_dir: Path = _default(Path("repros"), "Where saved repros are.")
    commit_history: bool = _default(False, "Whether the schedule commits their histories.")
    max_reruns: PositiveInt = _default(200, "How many repros one scheduled run takes.")
    rerun_minutes: PositiveFloat = _default(300, "How long a scheduled job starts repros.")
    triage_minutes: PositiveFloat = _default(300, "How long a triage's job starts issues or posts.")
    build_command: str | None = _default(None, "The command that builds a pull request.")
    build_program: Annotated[str, AfterValidator(_program)] | None = _default(
        None, "What it builds: `terraform`, `opentofu` or a provider."
    )
    login: str | None = _default(None, "The author of the bot's comments. Unset, GitHub is asked.")
    app_id: str | int | None = _default(None, "The GitHub App to log in as.")
    github_timeout: PositiveInt = _default(15, "Seconds for one request.")
    github_pause: NonNegativeFloat = _default(1, "Seconds between writes.")
    github_wait: NonNegativeFloat = _default(300, "Seconds that a stage may wait for rate limits.")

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
        return (
            init_settings,
            env_settings,
            InitSettingsSource(settings_cls, settings_in(SETTINGS_FILE) | _own_profiles()),
        )


def settings_in(path: Path) -> dict[str, Any]:
    """What a settings file says, unchecked. A file that is not there says nothing."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8, which TOML has to be") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from error


def _own_profiles() -> dict[str, Any]:
    """As the setting `profiles`, if there are any."""
    paths = sorted(OWN_PROFILES.glob("*.toml"))
    if len(paths) > MAX_PROFILES:
        raise BadInput(f"{OWN_PROFILES} may hold {MAX_PROFILES} profiles")
    texts = {}
    for path in paths:
        if not re.fullmatch(r"[a-z0-9_-]{1,40}", path.stem):
            raise BadInput(f"{path}: its name has to be up to 40 small letters, digits, - and _")
        try:
            if path.stat().st_size > MAX_PROFILE_BYTES:
                raise BadInput(f"{path}: a profile may have {MAX_PROFILE_BYTES:,} bytes")
            texts[path.stem] = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise BadInput(f"cannot read {path}: {error}") from error
    return {"profiles": texts} if texts else {}


def _nearest(word: object, names: Collection[str]) -> str:
    close = get_close_matches(str(word).lower(), names, 1)
    return f" (did you mean {close[0]}?)" if close else ""


def _in_words(fault: Mapping[str, Any], flags: Collection[str]) -> str:
    key, value = str(fault["loc"][0]), fault["input"]
    if fault["type"] == "extra_forbidden":
        if isinstance(value, dict):
            return f"{SETTINGS_FILE}: settings go at the top of the file, not under [{key}]"
        return f"{SETTINGS_FILE}: there is no setting {key}{_nearest(key, Settings.model_fields)}"
    variables = [name for name, text in os.environ.items() if text]
    variable = next((name for name in variables if name.upper() == _PREFIX + key.upper()), None)
    place = f"--{key.replace('_', '-')}" if key in flags else variable or f"{SETTINGS_FILE}: {key}"
    wanted = next((words for kind, words in _WANTED.items() if fault["type"].startswith(kind)), "")
    if not wanted:
        return f"{place}: {fault['msg'].removeprefix('Value error, ')}"
    wanted = wanted.format_map(fault.get("ctx", {}))
    choices = re.findall(r"'(.+?)'", wanted)
    return f"{place} has to be {wanted}, not {value!r:.80}{_nearest(value, choices)}"


def load_settings(**flags: Any) -> Settings:
    """Resolve the settings. A flag that is None was not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**given)
    except ValidationError as error:
        # A value that may be of several types has a fault for each.
        faults = {fault["loc"][0]: _in_words(fault, given) for fault in error.errors()}
        raise BadInput("; ".join(faults.values())) from error
