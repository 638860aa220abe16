"""The repairs that Terraform's own diagnostics call for."""

from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.repair import arguments, backends, charts, declarations, ids, lines, objects, stubs
from tfrepro.repair.complaint import Complaint

# Those that go by line numbers come first, while the files are still as Terraform read them.
RULES = (
    lines.comment_out_remarks,
    arguments.fill_placeholders,
    lines.drop_duplicates,
    arguments.fill_required,
    arguments.retype_values,
    declarations.declare_arguments,
    declarations.set_variables,
    declarations.declare_values,
    stubs.stub_objects,
    objects.stub_lookups,
    ids.stub_ids,
    stubs.stub_providers,
    stubs.stub_files,
    charts.stub_charts,
    backends.give_up_backends,
    objects.make_objects,
)


def mend(repro: Repro, record: StepRecord) -> Repro | None:
    """One round of repairs for a failed step. None if no rule knows what to do."""
    if isinstance(repro.symptom, OutputSymptom) and repro.symptom.is_mere_success:
        # The error may be the very one that the report wants to see.
        return None
    complaint, mended = Complaint(repro, record), repro
    for rule in RULES:
        mended = rule(complaint, mended)
    return None if mended == repro else mended


def repaired(repro: Repro, observation: Observation, run_outcome: RunOutcome) -> Repro | None:
    """One round of repairs after a run. None if the run ended in a way that calls for none."""
    record = observation.step(run_outcome.step)
    if record and record.failed and run_outcome.has(Trait.REPAIRABLE):
        return mend(repro, record)
    return None
