"""A thread as the rules read it: passages and sentences, each under its section."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.model.repro import Span
from tfrepro.model.thread import Attachment, Thread
from tfrepro.readers.rules.limits import (
    MAX_LOG_CHARACTERS,
    MAX_POSTS,
    MAX_THREAD_CHARACTERS,
    refuse_above,
)
from tfrepro.readers.rules.text.headings import Section
from tfrepro.readers.rules.text.passage import Kind, Passage
from tfrepro.readers.rules.text.passages import passages
from tfrepro.readers.rules.text.prose import normalised, sentences
from tfrepro.readers.rules.text.wishes import told_apart

TITLE = Span(first=0, last=0)
# Where a reporter says what happened, the most telling first.
ACCOUNT: tuple[Section, ...] = ("actual", "output", "steps", "title", "intro", "config", "versions")


@dataclass(frozen=True)
class Sentence:
    text: str
    passage: Passage

    @property
    def where(self) -> Span:
        return self.passage.where


def _attached(attachment: Attachment, link: Passage) -> list[Passage]:
    """What a link led to, as if it had been pasted in the link's place."""
    configured = any(path.endswith((*CONFIG_SUFFIXES, ".tf.json")) for path in attachment.files)
    linked = replace(link, url=attachment.url, caption="", postscript="", tag="", command="")
    found = []
    for path, raw in attachment.files.items():
        text = normalised(raw)
        if configured:
            found.append(replace(linked, kind="text", text=text, name=path))
        elif link.section == "config" or path.endswith(".md"):
            inside = passages(text[:MAX_LOG_CHARACTERS])
            found += [replace(p, where=link.where, url=attachment.url) for p in inside]
        else:
            found.append(replace(linked, kind="output", text=text[-MAX_LOG_CHARACTERS:]))
    return found


@dataclass(frozen=True)
class Report:
    thread: Thread
    # Somebody else's comment that counts as part of the report.
    adopted: int = 0

    def __hash__(self) -> int:
        return hash(self.thread.posts)

    def __post_init__(self) -> None:
        size = len(self.thread.title) + sum(len(post.body) for post in self.thread.posts)
        refuse_above(MAX_THREAD_CHARACTERS, size, "characters")
        refuse_above(MAX_POSTS, len(self.thread.posts), "posts")

    @cached_property
    def title(self) -> str:
        return " ".join(normalised(self.thread.title).split())[:300]

    @cached_property
    def everything(self) -> tuple[Passage, ...]:
        found = [Passage("prose", self.title, TITLE, "title")]
        unplaced = list(self.thread.attachments)
        for number, post in enumerate(self.thread.posts):
            for passage in passages(post.body, number):
                found.append(passage)
                for attachment in [one for one in unplaced if one.url in passage.text]:
                    unplaced.remove(attachment)
                    found += _attached(attachment, passage)
        return tuple(found)

    @cached_property
    def own(self) -> tuple[Passage, ...]:
        """What the reporter wrote. Others may be describing another bug."""
        reporter = self.thread.opening.author
        theirs = {n for n, post in enumerate(self.thread.posts) if not n or post.author == reporter}
        return tuple(p for p in self.everything if p.where.post in theirs | {self.adopted})

    def after(self, passage: Passage) -> Passage | None:
        return self._following.get(passage)

    @cached_property
    def _following(self) -> dict[Passage, Passage]:
        return dict(pairwise(self.own))

    def passages(self, kinds: tuple[Kind, ...], *sections: Section) -> list[Passage]:
        """The reporter's passages: the opening post's first, then in the order of `sections`."""
        found = [p for p in self.own if p.kind in kinds and p.section in sections]
        return sorted(found, key=lambda p: (p.where.post, sections.index(p.section)))

    @cached_property
    def _sentences(self) -> dict[Section, list[Sentence]]:
        found: dict[Section, list[Sentence]] = {}
        for passage in self.own:
            if passage.kind == "prose":
                said = dict.fromkeys(sentences(passage.text))
                found.setdefault(passage.section, []).extend(Sentence(s, passage) for s in said)
        headed = set(found)
        for sentence in [*found.get("intro", ()), *found.get("config", ())]:
            for section, text in told_apart(sentence.text):
                if section not in headed and (section == "expected" or not self.has_actual):
                    found.setdefault(section, []).append(Sentence(text, sentence.passage))
        return found

    @cached_property
    def has_actual(self) -> bool:
        return any(passage.section == "actual" for passage in self.own)

    def is_actual(self, passage: Passage) -> bool:
        """Whether a paste shows what happened. With no heading for that, any output does."""
        unheaded = passage.kind in ("output", "text") and passage.section != "output"
        return passage.section == "actual" or (unheaded and not self.has_actual)

    def sentences(self, *sections: Section) -> list[Sentence]:
        return [sentence for section in sections for sentence in self._sentences.get(section, [])]

    def said(self, *sections: Section) -> str:
        return "\n".join(one.text for one in self.sentences(*sections))
