"""Files of a maintainer's that must not get to where a stranger's code can print them."""

import re

_NAMES = re.compile(
    r".*\.tfstate(?:\..*)?|\.env(?:rc|\..*)?|.*\.(?:env|key|p12|pfx|jks|keystore|kdbx|tfrc)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.terraformrc|terraform\.rc|\.tofurc|\.netrc|\.npmrc"
    r"|\.pypirc|\.pgpass|\.git-credentials|\.vault-token|(?:.*\.)?kubeconfig"
    r"|credentials(?:\.tfrc)?(?:\.json)?|secrets?\.(?:auto\.)?tfvars(?:\.json)?",
    re.I,
)
_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube", ".docker"}
_PRIVATE_KEY = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])+[\w+/:-]{8}")


def has_secret_name(path: str) -> bool:
    *folders, name = path.split("/")
    return bool(_NAMES.fullmatch(name)) or not _FOLDERS.isdisjoint(folders)


def holds_private_key(content: bytes) -> bool:
    return _PRIVATE_KEY.search(content) is not None
