"""Failures that say something about our setup, or about the report, and nothing about the bug."""

import re

from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import Diagnostic, errors
from tfrepro.output.text import one_line, plain

_OFFLINE = re.compile(
    r"dial (?:tcp|udp)|no such host|network is unreachable|connection refused|proxyconnect"
    r"|could not resolve host|failure in name resolution|failed to request discovery document"
    r"|no valid credential|default credentials|unable to locate credentials|NoCredentialProviders"
    r"|failed to (?:retrieve|refresh cached) credentials|azure ?cli|could not acquire access token"
    r"|building (?:account|azurerm client)|`subscription_id` is a required|required token could not"
    r"|failed to (?:query available provider packages|download module|get shared config profile)"
    r"|cluster unreachable|no configuration has been provided|no client config"
    r"|could not translate host name"
    r"|x509: (?:certificate (?:signed by unknown|is (?:not )?valid for)|cannot validate)",
    re.I | re.M,
)
_NO_PROGRAM = re.compile(
    r"\S+: (?:command not found|not found$)|executable file not found|can't find external program"
    r"|External Program Lookup Failed",
    re.I | re.M,
)
# The detail of these is the configuration's own text.
_OWN_WORDS = re.compile(r"Invalid value for variable|(?:condition|assertion) failed")
_RELAYED = re.compile(r"provisioner error|^Error running command|External Program|external program")
# What Terraform, OpenTofu and the provider SDKs say when one of their own rules is broken.
_DEFECT = re.compile(
    r"^Provider (?:produced|returned) |\b(?:This|which) is (?:always )?a bug in "
    r"(?:the provider|Terraform|OpenTofu)"
    r"|This is always an? (?:error|issue|problem) (?:in|with) the"
    r"|[Pp]lease report (?:this|the following) (?:issue )?to the provider developer"
)
_LOGIN = re.compile(r"credential|token|authenticat|api.?key|password|log ?in|secret", re.I)
_EXHAUSTED = {
    "scratch space (TFREPRO_SCRATCH_MB)": re.compile(r"no space left on device", re.I),
    "processes (TFREPRO_PROCESSES)": re.compile(
        r"fork\S*(?: \S+)?: (?:retry: )?resource temporarily unavailable|create new OS thread"
        r"|pthread_create failed",
        re.I,
    ),
    "memory (TFREPRO_MEMORY_MB)": re.compile(r"runtime: out of memory|cannot allocate memory"),
}
_INCOMPLETE = re.compile(
    r"Reference to undeclared|No value for required variable|Unassigned variable"
    r"|Failed to request input from user"
    r"|Unreadable module directory|Module not installed|No configuration files"
    r"|unknown (?:variable|resource|module) (?:'\S+' )?referenced|Required variable not set"
)
SYNTAX_ERROR = (
    r"argument or block definition required|invalid (?:character|expression|multi-line string)"
    r"|invalid (?:block|argument|single-argument block) definition|unclosed configuration block"
    r"|unterminated|missing (?:newline|expression|(?:item|argument|attribute|key/value) separator)"
    r"|unbalanced paren|error parsing \S+\.tf|illegal char"
)
# How servers, and their providers, say that an object is not there.
_ABSENT = re.compile(
    r"(?i)not ?found|no matching|no results|empty result|NoSuch|non-existent"
    r"|does(?:n't| not) exist|could(?:n't| not) (?:find|be found)"
    r"|no handler for route|no secret found|no stored state|unsupported path|preflight capability"
)
_MISUSED = re.compile(
    r"flag provided but not defined|Too many command line arguments|has no command named"
    r"|^Usage: (?:terraform|tofu)",
    re.M,
)
_PLUGIN_GONE = re.compile(r"Plugin did not respond|transport is closing|connection is shut down")
_API_REPLY = re.compile(r"status ?code|request ?id|waiting for|error calling", re.I)


def exhausted(output: str) -> str | None:
    """The limit of the sandbox that a failed step ran into."""
    text = one_line(plain(output))
    return next((resource for resource, sign in _EXHAUSTED.items() if sign.search(text)), None)


def lack_of_network(output: str) -> str | None:
    """The words in which a failed step says that it lacked a network, a login or a program."""
    found = errors(output)
    for error in (one for one in found if not _OWN_WORDS.search(one.summary)):
        if shows_incomplete_config(error):
            # An undeclared `var.token` is a gap in the fragment, and no failed login.
            continue
        in_provider = error.address.startswith("provider") or error.context.startswith("provider ")
        if _is_lacking(error.message) or (in_provider and _LOGIN.search(error.message)):
            return error.message
    lines = () if found else plain(output).splitlines()
    return next((line for line in lines if _is_lacking(line)), None)


def lacks_a_program(text: str) -> bool:
    return _NO_PROGRAM.search(text) is not None


def _is_lacking(text: str) -> bool:
    return lacks_a_program(text) or _OFFLINE.search(text) is not None


def is_from_a_program(error: Diagnostic) -> bool:
    return _RELAYED.search(error.summary) is not None


def is_relayed(error: Diagnostic) -> bool:
    """Whether the detail was written by the configuration, or by a program that it ran."""
    return _OWN_WORDS.search(error.summary) is not None or is_from_a_program(error)


def is_defect(error: Diagnostic) -> bool:
    """Whether no input could make a healthy Terraform or provider say this."""
    return not is_relayed(error) and _DEFECT.search(error.message) is not None


def lacks_server(error: Diagnostic) -> bool:
    """Whether a provider could not be set up, as happens without an address or a login."""
    places = (error.address, error.context, error.summary.lower())
    return any(re.match(r"provider\b|.*provider configuration$", place) for place in places)


def lost_plugin(output: str) -> bool:
    """Whether a provider went away with no panic, as one does that is killed from outside."""
    # Logs say that a transport is closing whenever a provider ends.
    return _PLUGIN_GONE.search(plain(output)) is not None and crash_in(output) is None


def refuses_command_line(output: str) -> bool:
    return _MISUSED.search(plain(output)) is not None


def shows_incomplete_config(error: Diagnostic) -> bool:
    return _INCOMPLETE.search(error.message) is not None


def is_syntax_error(error: Diagnostic) -> bool:
    return re.search(SYNTAX_ERROR, error.summary, re.I) is not None


def tells_of_absence(text: str) -> bool:
    return _ABSENT.search(text) is not None


def is_api_reply(text: str) -> bool:
    return _API_REPLY.search(text) is not None
