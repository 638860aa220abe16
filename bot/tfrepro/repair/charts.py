"""Stands in for a Helm chart that would have to be downloaded."""

import posixpath
import re

from tfrepro.hcl.syntax import CONFIG_SUFFIXES, parse, splice
from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import DiffSymptom
from tfrepro.repair.complaint import Complaint
from tfrepro.repair.layers import disclosed, rewritten
from tfrepro.repair.reported import reported_error

_FOLDER = "made-up-chart"
_CHART = "apiVersion: v2\nname: made-up-chart\nversion: 0.1.0\n"
_NOT_DOWNLOADED = (
    r"(?i)could not download chart|failed to download|not a valid chart repository"
    r"|locating chart|no cached repo|\brepo \S+ not found|non-absolute URLs"
)
_ABOUT_THE_CHART = re.compile(
    r"(?i)chart|repo(?:sitory)?\b|registry|download|version|manifest|template|metadata|digest"
)


def _depends_on_the_chart(repro: Repro) -> bool:
    changing = repro.symptom.attributes if isinstance(repro.symptom, DiffSymptom) else ()
    # A provider's address is in many errors, and has `registry` in it.
    error = re.sub(r"registry\.(?:terraform\.io|opentofu\.org)", "", reported_error(repro))
    return bool(_ABOUT_THE_CHART.search(" ".join((error, *changing))))


def _with_local_charts(path: str, text: str) -> str:
    edits = []
    for block in parse(text).blocks("resource", "data") if path.endswith(CONFIG_SUFFIXES) else ():
        given = block.attributes
        if block.labels[:1] not in (("helm_release",), ("helm_template",)) or "chart" not in given:
            continue
        if "repository" in given or not re.match(r"\.|/|\$\{path\.", given["chart"].string or "."):
            edits.append((given["chart"].value, f'"./{_FOLDER}"'))
            remote = (name for name in given if name.startswith(("repository", "version")))
            edits += [(given[name].node, "") for name in remote]
    return splice(text, edits)


def stub_charts(complaint: Complaint, repro: Repro) -> Repro:
    if not any(complaint.about(_NOT_DOWNLOADED)) or _depends_on_the_chart(repro):
        return repro
    mended = rewritten(repro, _with_local_charts)
    if mended == repro:
        return repro
    path = posixpath.normpath(posixpath.join(complaint.root, _FOLDER, "Chart.yaml"))
    mended = mended.replace(files=mended.files | {path: _CHART})
    text = "An empty chart stands in for one that cannot be downloaded"
    return disclosed(repro, mended, "stub-charts", text, [_FOLDER])
