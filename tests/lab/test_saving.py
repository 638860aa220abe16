"""A saved folder is held to its report, until a maintainer deletes that."""

import json

import pytest

from tests.support.building import repro_of, result_of, tfrepro
from tests.support.evidence import SMALLEST, fenced, report, value
from tfrepro.api.reading import load_with_report, parse_saved
from tfrepro.errors import BadInput
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.departures import Origins
from tfrepro.lab.parsed_report import parse_report
from tfrepro.model.files import SAVED_REPORT
from tfrepro.model.folder import read_folder, write_folder
from tfrepro.model.history import History
from tfrepro.model.request import Request
from tfrepro.readers.rules.threads import read_thread
from tfrepro.searches.reruns import rerun
from tfrepro.searches.sweep import read_history, sweep
from tfrepro.searches.triage.entries import Listing, Ticket
from tfrepro.searches.triage.examining import examine
from tfrepro.settings import Settings

NO_FILES = report(
    'output "policies" { value = length(fileset(path.module, "policies/*.json")) }',
    value("policies = 0"),
    fenced("policies = 3"),
)


def saved_report(**request):
    return Request(parsed_report=parse_report(read_thread(NO_FILES)), **request).report_to_save


def test_an_extracted_folder_shows_no_hit_of_our_own_until_it_is_vouched_for(lab, tmp_path):
    issue, folder = tmp_path / "issue.md", tmp_path / "saved"
    issue.write_text(NO_FILES)
    assert tfrepro("extract", issue, "-o", folder).returncode == 0
    held = result_of(folder, "--runs=1")
    assert held["verdict"] == "inconclusive"
    assert f"delete `{folder / SAVED_REPORT}` to vouch" in " ".join(held["explanation"])
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(lab, "settings", lab.settings.model_copy(update={"runs": 1}))
        patched.setattr(lab.runner.resources, "settings", lab.settings)
        # The second sweep runs the newest release alone.
        rows = [row for _ in range(2) for row in sweep(lab, [folder], 600)]
    assert [row.problem for row in rows] == ["", ""]
    assert read_history(folder).sighting is None
    (folder / SAVED_REPORT).unlink()
    repro, parsed_report = load_with_report(str(folder), Settings())
    request = Request(runs=1, parsed_report=parsed_report)
    assert lab.investigate(repro, request).verdict == "reproduced"


def test_a_scheduled_rerun_and_a_triage_hold_a_saved_repro_to_its_report(lab):
    repro, report = parse_report(read_thread(NO_FILES)).read, saved_report()
    held_to = parse_saved(report, repro)
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(lab, "settings", lab.settings.model_copy(update={"runs": 1}))
        patched.setattr(lab.runner.resources, "settings", lab.settings)
        scheduled = rerun(lab, repro, History(), held_to)
    ticket = Ticket(listing=Listing(source="saved"), repro=repro, held_to=report)
    triaged = examine(lab, ticket, Request(runs=1))
    for result in (scheduled.baseline, triaged.baseline):
        assert (result.verdict, result.decided_by) == ("inconclusive", "our-doing")
    assert not (scheduled.newest and scheduled.newest.hits)


def test_a_finding_is_written_only_where_no_report_would_find_it_again(tmp_path):
    repro = repro_of(SMALLEST, "apply").noted(Cause("path", "a file").note)
    write_folder(repro, tmp_path / "held", saved_report())
    write_folder(repro, tmp_path / "trusted")
    assert read_folder(tmp_path / "held") == repro.replace(notes=())
    assert read_folder(tmp_path / "trusted") == repro


def test_a_maintainers_check_and_a_fetched_module_stay_what_they_were(tmp_path):
    read = parse_report(read_thread(NO_FILES)).read
    repro = read.replace(files=read.files | {"vendor/net/main.tf": SMALLEST})
    write_folder(repro, tmp_path / "saved", saved_report(expect="policies"))
    repro, parsed_report = load_with_report(str(tmp_path / "saved"), Settings())
    assert parsed_report.chosen
    assert not Origins(repro, parsed_report, told_values=False).departures()


def test_a_damaged_report_is_refused_and_never_taken_for_vouching(tmp_path):
    write_folder(repro_of(SMALLEST, "apply"), tmp_path / "saved", saved_report())
    (tmp_path / "saved" / SAVED_REPORT).write_text(json.dumps({"format": 2}))
    with pytest.raises(BadInput, match=SAVED_REPORT):
        load_with_report(str(tmp_path / "saved"), Settings())
