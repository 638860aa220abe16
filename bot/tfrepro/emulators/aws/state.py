"""What an `s3` backend expects to find: its bucket, lock table, profile and endpoints."""

import re
from collections.abc import Iterator

from tfrepro.emulators.addresses import origins
from tfrepro.emulators.needs import is_made_by_steps, used_stores
from tfrepro.hcl.backends import Store
from tfrepro.model.repro import Repro

_ACCOUNT = "123456789012"
_NAME = re.compile(r"[\w.-]{1,255}", re.ASCII)
_MAKES_BUCKET = r"""(?:s3 +mb\b.{0,80}?s3://|create-bucket\b.{0,200}?--bucket[= ]+["']?)"""
_MAKES_TABLE = r"""create-table\b.{0,400}?--table-name[= ]+["']?"""


def _region(store: Store) -> str:
    region = store.get("region", "AWS_REGION", "AWS_DEFAULT_REGION")
    return region if re.fullmatch(r"[a-z]{2}(?:-[a-z]+)+-\d", region) else "us-east-1"


def _account(store: Store) -> str:
    """moto keeps the tables of an assumed role's account apart."""
    role = re.search(r":iam::(\d{12}):", store.get("assume_role.role_arn", "role_arn"))
    return role[1] if role else _ACCOUNT


def _objects(repro: Repro, store: Store) -> Iterator[tuple[str, str, str, str]]:
    for kind, name, command, resource in (
        ("bucket", store.get("bucket"), _MAKES_BUCKET, "aws_s3_bucket"),
        ("table", store.get("dynamodb_table", "lock_table"), _MAKES_TABLE, "aws_dynamodb_table"),
    ):
        if _NAME.fullmatch(name) and not is_made_by_steps(
            repro, name, command, resource, store.step
        ):
            yield kind, name, _region(store), _account(store)


def objects(repro: Repro) -> list[tuple[str, str, str, str]]:
    """Each one's kind, name, region and account, unless a step makes it."""
    stores = sorted(used_stores(repro, "s3"), key=lambda store: store.step)
    first: dict[tuple[str, ...], Store] = {}
    for store in stores:
        names = (store.get("bucket"), store.get("dynamodb_table", "lock_table"))
        first.setdefault((*names, _region(store), _account(store)), store)
    return sorted({one for store in first.values() for one in _objects(repro, store)})


def profiles(repro: Repro) -> tuple[str, ...]:
    names = {store.get("profile") for store in used_stores(repro, "s3")}
    return tuple(sorted(name for name in names if re.fullmatch(r"[\w.@+/:-]{1,100}", name)))


def endpoints(repro: Repro) -> tuple[str, ...]:
    """Those of S3-compatible servers. AWS's own are answered anyway."""
    given = (
        value
        for store in used_stores(repro, "s3")
        for name, value in (*store.settings.items(), *store.env.items())
        if "endpoint" in name.lower() and value not in ("true", "false")
    )
    return tuple(origin for origin in origins(given) if ".amazonaws.com" not in origin)
