"""The requests that make a backend's bucket and lock table."""

import json

from werkzeug.test import EnvironBuilder


def request_for(kind: str, name: str, region: str, account: str) -> EnvironBuilder:
    service = "s3" if kind == "bucket" else "dynamodb"
    scope = f"emulated/20200101/{region}/{service}/aws4_request"
    headers = {
        "Authorization": f"AWS4-HMAC-SHA256 Credential={scope}",
        "x-moto-account-id": account,
    }
    address = f"https://{service}.{region}.amazonaws.com"
    if kind == "bucket":
        place = f"<LocationConstraint>{region}</LocationConstraint>"
        body = f"<CreateBucketConfiguration>{place}</CreateBucketConfiguration>"
        data = "" if region == "us-east-1" else body
        return EnvironBuilder(f"/{name}", address, method="PUT", headers=headers.items(), data=data)
    table = {
        "TableName": name,
        "KeySchema": [{"AttributeName": "LockID", "KeyType": "HASH"}],
        "AttributeDefinitions": [{"AttributeName": "LockID", "AttributeType": "S"}],
        "BillingMode": "PAY_PER_REQUEST",
    }
    headers["X-Amz-Target"] = "DynamoDB_20120810.CreateTable"
    headers["Content-Type"] = "application/x-amz-json-1.0"
    return EnvironBuilder(
        "/", address, method="POST", headers=headers.items(), data=json.dumps(table)
    )
