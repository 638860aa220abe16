"""A chain of resources, each of which reads the one before, with the state that an apply leaves."""

import json


def entry(name, text, *, after=(), module=None, keys=(None,)):
    stored = {"value": text, "type": "string"}
    attributes = {"id": f"id-{name}", "input": stored, "output": stored, "triggers_replace": None}
    instance = {"schema_version": 0, "attributes": attributes, "dependencies": list(after)}
    return {
        **({"module": module} if module else {}),
        "mode": "managed",
        "type": "terraform_data",
        "name": name,
        "provider": 'provider["terraform.io/builtin/terraform"]',
        "instances": [instance if key is None else {"index_key": key, **instance} for key in keys],
    }


def state_of(*entries, **more):
    head = {"version": 4, "terraform_version": "1.9.8", "serial": 7, "lineage": "ours"}
    return json.dumps({**head, "outputs": {}, "resources": entries, **more})


def chain(length, module=None):
    """The configuration and the state's entries. The last resource is `terraform_data.last`."""
    blocks, entries = [], []
    for n in range(length):
        name = "last" if n == length - 1 else f"r{n}"
        before = f"terraform_data.r{n - 1}"
        blocks.append(
            f'# Number {n}.\nvariable "v{n}" {{\n  default = "secret-{n}"\n}}\n\n'
            f'resource "terraform_data" "{name}" {{\n'
            f'  input = "${{var.v{n}}}/${{{f"length({before}.id)" if n else 0}}}"\n}}\n'
        )
        text = f"secret-{n}/{len(f'id-r{n - 1}') if n else 0}"
        after = [".".join(filter(None, (module, before)))] if n else []
        entries.append(entry(name, text, after=after, module=module))
    return "\n\n".join(blocks), entries
