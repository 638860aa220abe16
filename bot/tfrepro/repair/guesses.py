"""Guesses a value from the names that it goes by. Values are plain data until they are written."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from tfrepro.hcl.syntax import quoted

Guess: TypeAlias = str | int | bool | list["Guess"] | dict[str, "Guess"]

# The account and region of the AWS emulator.
_ACCOUNT, _REGION = "123456789012", "us-east-1"
_ALLOWING = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow",%s}]}'
_POLICY = _ALLOWING % '"Action":"s3:GetObject","Resource":"*"'
_TRUST = _ALLOWING % '"Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"}'
_UUID = "3f1c2b7a-5d4e-4c69-9a08-7b6e5d4c3b2a"

# Names as below, for the ids of objects, with what gives the id of a real one.
_OBJECTS = (
    (r"vpc(?:_id)?", "vpc-0a1b2c3d", "aws_vpc.id"),
    (r"subnet(?:_id)?", "subnet-0a1b2c3d", "aws_subnet.id"),
    (r"(?:security_group|sg)(?:_id)?", "sg-0a1b2c3d", "aws_security_group.id"),
    (r"route_table(?:_id)?", "rtb-0a1b2c3d", "aws_route_table.id"),
    (r"(?:internet_gateway|igw)(?:_id)?", "igw-0a1b2c3d", "aws_internet_gateway.id"),
    (r"(?<!availability_)zone_id", "Z0A1B2C3D", "aws_route53_zone.zone_id"),
    (r"role_(?:name|id)", "{}-role", "aws_iam_role.name"),
    (r"role(?:_\w+)?_arn", f"arn:aws:iam::{_ACCOUNT}:role/{{}}", "aws_iam_role.arn"),
    (r"policy(?:_\w+)?_arn", f"arn:aws:iam::{_ACCOUNT}:policy/{{}}", "aws_iam_policy.arn"),
    (r"kms\w*_(?:arn|id)", f"arn:aws:kms:{_REGION}:{_ACCOUNT}:key/{_UUID}", "aws_kms_key.arn"),
    (r"bucket(?:_\w+)?_arn", "arn:aws:s3:::{}", "aws_s3_bucket.arn"),
    (r"queue(?:_\w+)?_arn", f"arn:aws:sqs:{_REGION}:{_ACCOUNT}:{{}}", "aws_sqs_queue.arn"),
    (r"topic(?:_\w+)?_arn", f"arn:aws:sns:{_REGION}:{_ACCOUNT}:{{}}-topic", "aws_sns_topic.arn"),
)
# Azure's objects take many seconds to make, and most resources only parse the id of another.
_AZURE_GROUP = f"/subscriptions/{_UUID}/resourceGroups/madeup"
_AZURE_IDS = {
    "subnet": "Microsoft.Network/virtualNetworks/madeup/subnets",
    "virtual_network": "Microsoft.Network/virtualNetworks",
    "network_interface": "Microsoft.Network/networkInterfaces",
    "network_security_group": "Microsoft.Network/networkSecurityGroups",
    "public_ip": "Microsoft.Network/publicIPAddresses",
    "private_dns_zone": "Microsoft.Network/privateDnsZones",
    "key_vault": "Microsoft.KeyVault/vaults",
    "storage_account": "Microsoft.Storage/storageAccounts",
    "log_analytics_workspace": "Microsoft.OperationalInsights/workspaces",
    "user_assigned_identity": "Microsoft.ManagedIdentity/userAssignedIdentities",
}
# Matched against the end of a snake_case name, in this order. `{}` is a word of the name's own.
_BY_NAME: tuple[tuple[str, Guess], ...] = (
    (r"(?:default_)?tags(?:_all)?|labels|annotations|triggers|keepers|env|map", {"origin": "{}"}),
    (r"(?:(?:is|has|use|enable|disable|allow|force|skip)_\w+)|enabled?|encrypted", True),
    (r"account(?:_id)?", _ACCOUNT),
    (r"region(?:_name)?", _REGION),
    (r"availability_zone|az", f"{_REGION}a"),
    (r"partition", "aws"),
    (r"subnet_cidr(?:_block)?", "10.0.1.0/24"),
    (r"cidr(?:_block|_range)?|address_space|ip_range", "10.0.0.0/16"),
    (r"address_prefixes", ["10.0.1.0/24"]),
    (r"ip(?:_address)?", "10.0.1.10"),
    *((ending, guess) for ending, guess, _ in _OBJECTS),
    (r"ami(?:_id)?|image_id", "ami-0a1b2c3d"),
    (r"instance_type", "t3.micro"),
    (r"instance_class", "db.t3.micro"),
    (r"certificate(?:_\w+)?_arn", f"arn:aws:acm:{_REGION}:{_ACCOUNT}:certificate/{_UUID}"),
    (r"(?:lambda|function)(?:_\w+)?_arn", f"arn:aws:lambda:{_REGION}:{_ACCOUNT}:function:{{}}"),
    (r"arn", f"arn:aws:sns:{_REGION}:{_ACCOUNT}:{{}}"),
    (r"assume_role_policy", _TRUST),
    (r"policy(?:_json|_document)?|policy_document_\w+_json", _POLICY),
    (r"json", "{ }"),
    (r"(?:subscription|tenant|client|object)_id|uuid|guid", _UUID),
    (r"domain(?:_name)?|fqdn|host(?:_?name)?|dns_name|common_name", "{}.example.org"),
    (r"url|uri|endpoint", "https://{}.example.org"),
    (r"e?mail(?:_address)?", "{}@example.org"),
    (r"namespace", "default"),
    (r"image", "registry.example.org/{}:1"),
    (r"command|args", ["true"]),
    (r"port", 8080),
    (r"protocol", "tcp"),
    (r"retention(?:_in)?_days|days", 7),
    (r"seconds|ttl|memory(?:_size)?", 300),
    (r"timeout|duration|interval", "30s"),
    (r"length|size|storage|bytes", 8),
    (r"count|replicas|capacity|number|num_\w+|priority|weight|min|max", 1),
    (r"version", "1.0.0"),
    (r"separator|delimiter", "-"),
    (r"password|secret|token", "{}Pass123"),
    (r"file_?name|path|file", "{}.txt"),
    (r"location", "westeurope"),
)
_PLURAL = re.compile(
    r"(\w*?(?:id|arn|name|zone|az|cidr|block|subnet|group|port|domain|ip|value|key|user|item))s"
    r"|(\w+)_(?:list|set)"
)


def made_up_word(name: str) -> str:
    """Letters and digits only, which every API takes for a name."""
    return "madeup" + re.sub(r"[^a-z0-9]", "", name.lower())[:14]


def azure_id(kind: str, name: str) -> str | None:
    """An id of the right form for a resource of this type, if it is a common one of Azure's."""
    if kind == "azurerm_resource_group":
        return _AZURE_GROUP
    path = _AZURE_IDS.get(kind.removeprefix("azurerm_")) if kind.startswith("azurerm_") else None
    return path and f"{_AZURE_GROUP}/providers/{path}/{made_up_word(name)}"


def stands_for(value: str) -> str:
    """The type and attribute that give a real id in place of a made-up one. Else empty."""
    form = re.sub(r"madeup\w*", "{}", value)
    return next((real for _, guess, real in _OBJECTS if guess == form), "")


def _filled(guess: Guess, word: str) -> Guess:
    if isinstance(guess, list):
        return [_filled(element, word) for element in guess]
    if isinstance(guess, dict):
        return {key: _filled(value, word) for key, value in guess.items()}
    return guess.replace("{}", word) if isinstance(guess, str) else guess


def _known(name: str) -> Guess | None:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name[:100]).lower()
    for ending, guess in _BY_NAME:
        if re.search(rf"(?:^|_)(?:{ending})$", name):
            return guess
    if plural := _PLURAL.fullmatch(name):
        return [_known(plural[1] or plural[2]) or "{}"]
    return None


def by_name(name: str, hints: Sequence[str] = ()) -> Guess:
    """`hints` are the arguments that it is given to, whose names are surer than its own."""
    guess = next((found for found in map(_known, (*hints, name)) if found is not None), "{}")
    return _filled(guess, made_up_word(name))


def as_kind(kind: str, guess: Guess) -> Guess:
    """The nearest value of a kind: `string`, `number`, `bool`, `list`, `map` or a synonym."""
    single = guess
    while isinstance(single, list | dict):
        single = next(iter(single.values() if isinstance(single, dict) else single), "")
    if kind in ("list", "set", "tuple"):
        return guess if isinstance(guess, list) else [single]
    if kind in ("map", "object"):
        return guess if isinstance(guess, dict) else {"first": single}
    if kind == "number":
        return single if type(single) is int else 2
    return True if kind == "bool" else single


def telltales(guess: Guess) -> Iterator[str]:
    """The strings that give an error away as ours. Everyday words and our account do not."""
    if isinstance(guess, str):
        if re.search(r"madeup|\d", guess) and guess not in (_ACCOUNT, _REGION):
            yield guess
    elif isinstance(guess, list | dict):
        for element in guess.values() if isinstance(guess, dict) else guess:
            yield from telltales(element)


def as_hcl(guess: Guess) -> str:
    if isinstance(guess, list):
        return f"[{', '.join(map(as_hcl, guess))}]"
    if isinstance(guess, dict):
        members = ", ".join(f"{quoted(key)} = {as_hcl(value)}" for key, value in guess.items())
        return f"{{ {members} }}"
    return quoted(guess) if isinstance(guess, str) else str(guess).lower()
