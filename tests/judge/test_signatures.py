from tfrepro.judge.matching import error_match
from tfrepro.output.diagnostics import errors


def signature(detail):
    [error] = errors(f"Error: Can't change variable\n\n{detail}\n")
    return error_match(error).signature


def test_the_reporters_own_names_do_not_part_duplicates():
    ours = signature("The variable zones cannot be set.")
    assert ours == signature("The variable allowed_zones cannot be set.")
    assert ours != signature("The variable zones is not declared.")
