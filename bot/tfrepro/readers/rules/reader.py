"""The rules as a reader: free, instant, and with no key."""

from tfrepro.model.repro import Repro
from tfrepro.model.thread import Thread
from tfrepro.readers.protocol import Transcript
from tfrepro.repair.mend import mend

_MENDABLE = (
    "missing",
    "other-error",
    "setup-failed",
    "repair-error",
    "similar-error",
    "improvised",
)


class Rules:
    def draft(self, thread: Thread) -> Repro:
        # Running a folder needs only the repairs.
        from tfrepro.readers.rules.pipeline import extract

        return extract(thread)

    def revise(self, draft: Repro, transcript: Transcript) -> Repro | None:
        record = transcript.observation.step(transcript.run_outcome.step)
        if record and record.failed and transcript.run_outcome.kind in _MENDABLE:
            return mend(draft, record)
        return None
