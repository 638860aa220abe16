"""The queries that bring issues together with their comments, and their replies as payloads.

GitHub charges a point for each hundred connections that a query may open. A page opens one for
its issues and two for each issue, so it costs one point. It names 7,550 of 500,000 allowed nodes.
"""

from typing import Any

PAGE_SIZE = 50

_ISSUE = """
fragment issue on Issue {
  number title body url state locked createdAt updatedAt
  author { __typename login }
  issueType { name }
  labels(first: 100) { nodes { name } }
  comments(first: 50) {
    totalCount
    nodes { fullDatabaseId body url createdAt updatedAt author { __typename login } }
  }
}
"""
# `labels` finds the issues that have any of them, where the REST API wants them all.
OPEN_ISSUES = (
    """
query ($owner: String!, $name: String!, $labels: [String!], $size: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    issues(
      states: [OPEN], labels: $labels, first: $size, after: $after,
      orderBy: {field: CREATED_AT, direction: DESC}
    ) {
      pageInfo { hasNextPage endCursor }
      nodes { ...issue }
    }
  }
}
"""
    + _ISSUE
)
ONE_ISSUE = (
    """
query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { ...issue } }
}
"""
    + _ISSUE
)


def nodes_of(connection: dict[str, Any] | None) -> list[dict[str, Any]]:
    """The schema lets a connection, its list and each node be null."""
    return [node for node in (connection or {}).get("nodes") or () if node]


def _written(node: dict[str, Any]) -> dict[str, Any]:
    user = None
    if author := node["author"]:
        # GraphQL leaves out the ending that a bot's login has everywhere else.
        is_bot = author["__typename"] == "Bot"
        login = author["login"].removesuffix("[bot]") + "[bot]" if is_bot else author["login"]
        user = {"login": login, "type": author["__typename"]}
    return {
        "body": node["body"],
        "user": user,
        "html_url": node["url"],
        "created_at": node["createdAt"],
        "updated_at": node["updatedAt"],
    }


def as_rest(node: dict[str, Any]) -> dict[str, Any]:
    """An issue in the REST API's shape, with its comments if the query brought them all."""
    comments = [_written(one) | {"id": one["fullDatabaseId"]} for one in nodes_of(node["comments"])]
    count = node["comments"]["totalCount"]
    return _written(node) | {
        "number": node["number"],
        "title": node["title"],
        "state": node["state"].lower(),
        "locked": node["locked"],
        "labels": nodes_of(node["labels"]),
        "type": node["issueType"],
        "comments": count,
        "all_comments": comments if len(comments) == count else None,
    }
