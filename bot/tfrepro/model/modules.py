"""The repository's own module. A repro names it, and each run takes its files from git."""

from typing import Annotated

from pydantic import Field

from tfrepro.model.files import FilePath
from tfrepro.model.value import Value, about

# Where the repository's root lies among a run's files.
HOME = "vendor/checkout"
MAX_EARLIER_REFS = 8
# For `Request.module_ref`. No git ref can be spelt like these.
AS_REPORTED = ":reported"
NEWEST = ":newest"

Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
Ref = Annotated[str, Field(max_length=200)]


class OwnModule(Value):
    """The repository's own module, whose files are read from git for each run."""

    address: Annotated[Ref, about("Its registry or git address, if that is known.")] = ""
    ref: Annotated[
        Ref,
        about(f"The tag, branch or commit served at `{HOME}`. Without one, the default branch."),
    ] = ""
    earlier: Annotated[
        tuple[Ref, ...],
        Field(max_length=MAX_EARLIER_REFS),
        about(f"Refs that an upgrade starts from, served at `{HOME}-1` and so on."),
    ] = ()
    example: Annotated[
        FilePath | None, about("A folder of the repository that the steps run in.")
    ] = None

    @property
    def homes(self) -> dict[str, str]:
        """The ref that each folder holds."""
        return {HOME: self.ref} | {f"{HOME}-{n}": ref for n, ref in enumerate(self.earlier, 1)}


class Revision(Value):
    """A state of the module."""

    # The tag or branch, or else the start of the commit's hash.
    ref: Ref
    commit: Hash

    def __str__(self) -> str:
        return self.ref if self.commit.startswith(self.ref) else f"{self.ref} ({self.commit[:7]})"
