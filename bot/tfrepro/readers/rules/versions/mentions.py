"""Every version number in a report: what it is a version of, and what is said of it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from tfrepro.hcl.requirements import provider_name
from tfrepro.model.versions import LATEST, is_version
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import NO_FAILURE, NOT, URL, says_failure, sentences, words

# Subjects besides `terraform`, `opentofu` and a provider's `namespace/name`.
CLUSTER, SOME_PROVIDER, OTHER, UNKNOWN = "cluster", "provider", "other", ""

NUMBER = (
    r"\d{1,4}\.(?:\d{1,4}|[xX*])(?:\.(?:\d{1,4}|[xX*]))?"
    r"(?: ?-(?:alpha|beta|rc|dev|pre)[\d.-]{0,12}(?<![.-]))?"
)
_VERSION = re.compile(
    rf"(?<![\w./-])(?:[vV]\.?)?({NUMBER})(?!\.?\d|[a-zA-Z%/])"
    rf"|(?<![\w./-])v(\d{{1,2}})(?![\w./]\w|\w)"
)
_PASTED = (
    re.compile(
        # In "provider version: v2.1.0" the word after `provider` is no name.
        rf"provider(?:\.| (?=\"|[\w.-]{{1,60}}/))\"?((?:[\w.-]{{1,60}}/){{0,2}}[\w-]{{1,60}})\"?"
        rf"(?: \(.{{1,30}}\))?:? v({NUMBER})"
    ),
    re.compile(
        r"(?:Install(?:ing|ed)|Using(?: previously-installed)?) "
        rf"([\w.-]{{1,60}}/[\w/-]{{1,80}}) v({NUMBER})"
    ),
    re.compile(rf"terraform-provider-([a-z0-9-]{{1,60}})_v({NUMBER})"),
    re.compile(
        rf'provider "(registry\.[\w./-]{{1,120}})" \{{\s{{1,9}}version {{1,9}}= "({NUMBER})'
    ),
    re.compile(rf"(?m)(?:^|\[INFO\]) {{0,8}}(Terraform|OpenTofu) (?:v|version: )({NUMBER})\s*$"),
)
UPDATE_NOTICE = re.compile(r"(?i)(?:out of date! )?The latest version\s{1,9}is \S+")
_LATEST = re.compile(r"(?i)(?:^|[:=-] *|\bversion )[`'\"]?latest\b[`'\" .]*$")
_OTHER_SOFTWARE = (
    "go golang macos osx os ubuntu debian alpine windows rhel centos fedora python node "
    "terragrunt chart module client kubectl kustomize docker sdk framework cty hcl engine "
    "postgres postgresql mysql redis kind minikube kernel atlantis app image tag protocol yaml "
    "bash zsh "
)
_NAMES = {
    **dict.fromkeys(
        ("terraform", "tf", "core", "cli", "terraform_version", "required_version"), "terraform"
    ),
    **dict.fromkeys(("opentofu", "tofu"), "opentofu"),
    **dict.fromkeys(
        ("server", "cluster", "eks", "gke", "aks", "k3s", "k8s", "kubernetes", "gitversion"),
        CLUSTER,
    ),
    **dict.fromkeys(("provider", "plugin"), SOME_PROVIDER),
    **dict.fromkeys(_OTHER_SOFTWARE.split(), OTHER),
}
_WELL_KNOWN = "aws azurerm google helm kubernetes random tls archive vault"
_MAKER = re.compile(r"hashicorp(?:/| (?=(?:local|null|time|external|template|http)\b))")
_FILLERS = words(
    r"versions?|ver|v|is|was|at|on|of|the|in|to|from|for|and|or|with|release|now|latest|used|using",
    r"hashicorp|as|since|both|also|still|currently|pinned|here|installed|binary|number",
)
_CLAUSE_END = re.compile(
    r";|\n|\((?=[^()]{0,40}\d\.\d)|\b(?:but|while|whereas|however|although|though|yet|unlike)\b",
    re.I,
)
_GOOD = words(
    r"works?|worked|working|fine|ok|okay|good|succeed\w*|pass(?:es|ed)|correct(?:ly)?|as expected"
    r"|clean|accepts?",
    r"(?:no|without(?: any)?) (?:such )?(?:trouble|problems?|issues?)|unaffected|healthy|behaves?"
    r"|behaved",
    rf"{NOT}(?: \w+){{0,2}} (?:happen|occur|affect|reproduc|see|seen|present|show|appear"
    r"|have this|do this)\w*",
    r"(?:downgrad|revert|roll|going back|went back|pinn?)\w*.{0,60}"
    r"(?:fix|help|solv|resolv|cure|avoid|go(?:es)? away)\w*",
)
_NOT_GOOD = words(
    rf"(?:{NOT}|stop\w*|should|would)(?: \w+)? (?:work|succeed|pass|help|fix|correct)\w*"
)
_BAD = words(
    r"regress\w*|affected|bad|bug|reproduc\w*|happens?|occurs?|since|started|introduced|wrong|same"
)
_FROM = re.compile(r"(?i)\bfrom\b[^,.]{0,30}$")
_ANCIENT = words(r"before|prior to|until|below|older than|earlier than|pre")

Stance = Literal["good", "bad", "plain"]


@dataclass(frozen=True)
class Mention:
    subject: str
    version: str
    passage: Passage
    stance: Stance = "plain"
    # The sentence or line around it, split at the number.
    before: str = ""
    after: str = ""
    pasted: bool = False

    @property
    def follows_from(self) -> bool:
        """As the version in "we came from 1.5.7" does."""
        return _FROM.search(self.before[-60:]) is not None


def tidy_number(text: str) -> str:
    return re.sub(r"\.[xX*].*", "", text.replace(" ", ""))


def _named(word: str, providers: Mapping[str, str]) -> str | None:
    word = (
        word.removeprefix("terraform-provider-").removeprefix("provider.").removesuffix("_version")
    )
    if re.fullmatch(r"(?:registry\.[\w.]+/)?[\w-]+/[\w-]+", word) and not re.match(
        "linux|darwin|windows|.*/setup-", word
    ):
        local = word.rpartition("/")[2].removeprefix("terraform-provider-")
        return providers.get(local) or (
            provider_name(word) if word.startswith(("hashicorp/", "registry.")) else OTHER
        )
    if word in providers and word not in _NAMES:
        return providers[word]
    return _NAMES.get(word) or (provider_name(word) if word in _WELL_KNOWN.split() else None)


def subject_of(before: str, after: str, providers: Mapping[str, str]) -> str:
    """The program that is named next to a number, past words that say nothing."""
    following = re.match(
        r"(?i)[`*)]* (?:of (?:the )?([\w/-]+)( provider)?"
        r"|(?:([\w/-]+) )?(provider)\b(?![ :]+v?\d| version))",
        after,
    )
    if following and (
        named := _subject([w.strip().lower() for w in following.groups() if w], providers)
    ):
        return named
    text = _MAKER.sub("hashicorp_/", before[-120:].lower())
    text = _FILLERS.sub(" ", _VERSION.sub(" ", text))
    found = re.findall(r"[a-z][\w./-]*\w", text.replace("hashicorp_/", "hashicorp/"))
    return _subject(found[-3:], providers)


def _subject(found: list[str], providers: Mapping[str, str]) -> str:
    last = _named(found[-1], providers) if found else None
    if last in (SOME_PROVIDER, CLUSTER) and {"provider", "plugin"} & set(found[-2:]):
        word = found[-2] if last == SOME_PROVIDER and len(found) > 1 else found[-1]
        named = "hashicorp/kubernetes" if word in ("kubernetes", "k8s") else _named(word, providers)
        return named if named and "/" in named else SOME_PROVIDER
    # The AWS CLI is not Terraform's, nor is a Vault server a cluster.
    maker = (
        _named(found[-2], providers) if found[-1:] in (["cli"], ["server"]) and found[1:] else ""
    )
    if found[-2:] == ["azure", "cli"] or (maker and "/" in maker and "/kubernetes" not in maker):
        return OTHER
    return last or UNKNOWN


def _foreign(before: str) -> str:
    """A number that names no program, in a sentence about a chart or an image, is theirs."""
    return OTHER if re.search(r"(?i)chart|\.ya?ml|\bimage|engine|\w_version\b", before) else UNKNOWN


def _stance(text: str) -> Stance:
    cured = re.search(r"(?i)\b(?:fix|solv|resolv)\w*|go(?:es)? away", text)
    if _NOT_GOOD.search(text) or (says_failure(text) and not cured):
        return "bad"
    if _GOOD.search(text) or NO_FAILURE.search(text):
        return "good"
    return "bad" if _BAD.search(text) else "plain"


def _clauses(sentence: str) -> Iterator[str]:
    for clause in _CLAUSE_END.split(sentence):
        # "fine on 1.2, broken on 1.3" is two clauses, and "1.2, 1.3 and 1.4 fail" is one.
        parts = re.split(r"(,| and | - |(?<=\)) )", clause)
        current = ""
        for part, joint in zip(parts[::2], [*parts[1::2], ""], strict=True):
            if (
                _VERSION.search(current)
                and _stance(current) != "plain"
                and _stance(part) != "plain"
            ):
                yield current
                current = ""
            current += part + joint
        yield current


def in_sentence(sentence: str, passage: Passage, providers: Mapping[str, str]) -> Iterator[Mention]:
    sentence = URL.sub(" ", sentence)
    if not _VERSION.search(sentence):
        if passage.section == "versions" and (latest := _LATEST.search(sentence)):
            yield Mention(subject_of(sentence[: latest.start()], "", providers), LATEST, passage)
        return
    position, subject = 0, UNKNOWN
    for clause in _clauses(sentence):
        position = sentence.find(clause, position)
        stance = _stance(clause)
        for found in list(_VERSION.finditer(clause))[:8]:
            before, after = sentence[: position + found.start()], sentence[position + found.end() :]
            subject = subject_of(before, after, providers) or subject or _foreign(before)
            version = tidy_number(found[1] or found[2])
            if subject in ("terraform", UNKNOWN) and re.fullmatch(r"1[1-5]\.\d+", version):
                # People said "12.31" for 0.12.31.
                subject, version = "terraform", f"0.{version}"
            bound = _ANCIENT.search(before[-16:]) or before.rstrip().endswith("<")
            origin = re.search(r"(?i)\bfrom\b(?! version \S+ to)[^,.]{0,30}$", before) and re.match(
                r"\W{0,3}(?:to|->|→)", after
            )
            if is_version(version):
                yield Mention(
                    subject, version, passage, "plain" if bound or origin else stance, before, after
                )


def mentions(passage: Passage, providers: Mapping[str, str]) -> Iterator[Mention]:
    text = UPDATE_NOTICE.sub("", passage.text)
    typed = passage.kind == "prose" or (passage.section == "versions" and passage.kind != "hcl")
    if not re.search(r"\d\.[\dxX]|v\d|latest", text):
        return
    for line in [text] if not typed else sentences(text):
        pasted = [found for pattern in _PASTED for found in pattern.finditer(line)]
        for found in pasted:
            name = found[1].lower()
            subject = (
                name
                if name in ("terraform", "opentofu")
                else providers.get(name) or provider_name(name)
            )
            cue = (
                passage.caption if passage.kind != "prose" and passage.section == "versions" else ""
            )
            stance = _stance(f"{cue} {line[found.end() : found.end() + 60] if typed else ''}")
            yield Mention(subject, tidy_number(found[2]), passage, stance, pasted=True)
        if typed:
            for found in pasted:
                line = line.replace(found[0], f"{found[1]} ;")
            yield from in_sentence(line, passage, providers)
