import pytest

from tfrepro.readers.rules.reader import Rules
from tfrepro.readers.rules.threads import read_thread

REPORT = """# An import

### Terraform Configuration Files

```hcl
import {
  to = terraform_data.a
  id = "x"
}
resource "terraform_data" "a" {}
```

### Expected Behavior

EXPECTED

### Actual Behavior

```
# terraform_data.a will be imported
```

### Steps to Reproduce

1. `terraform init`
2. `terraform plan`
"""


@pytest.mark.parametrize(
    ("expected", "action"),
    [
        ("An error.", "import"),
        ("```\n# terraform_data.a will be created\n```", "import"),
        ("It is imported without an error, and faster.", None),
    ],
)
def test_a_pasted_import_is_the_symptom_only_if_something_else_was_expected(expected, action):
    repro = Rules().draft(read_thread(REPORT.replace("EXPECTED", expected)))
    assert getattr(repro.symptom, "action", None) == action
