"""The stand-in's GraphQL API. Queries are validated, priced and run as GitHub documents."""

from functools import cache

import graphql

MAX_NODES = 500_000
# The part of GitHub's schema that tfrepro uses, with GitHub's names, types and nulls.
SCHEMA = """
scalar BigInt
scalar DateTime
scalar URI
enum IssueState { OPEN CLOSED }
enum IssueOrderField { COMMENTS CREATED_AT UPDATED_AT }
enum OrderDirection { ASC DESC }
input IssueOrder { field: IssueOrderField!, direction: OrderDirection! }
interface Actor { login: String! }
type User implements Actor { login: String! }
type Bot implements Actor { login: String! }
type PageInfo { hasNextPage: Boolean!, endCursor: String }
type Label { name: String! }
type IssueType { name: String! }
type IssueComment {
  fullDatabaseId: BigInt, author: Actor, body: String!, url: URI!
  createdAt: DateTime!, updatedAt: DateTime!
}
type Issue {
  number: Int!, title: String!, author: Actor, body: String!, url: URI!
  createdAt: DateTime!, updatedAt: DateTime!, state: IssueState!, locked: Boolean!
  issueType: IssueType
  labels(first: Int, after: String): LabelConnection
  comments(first: Int, after: String): IssueCommentConnection!
}
type LabelConnection { nodes: [Label], pageInfo: PageInfo!, totalCount: Int! }
type IssueCommentConnection { nodes: [IssueComment], pageInfo: PageInfo!, totalCount: Int! }
type IssueConnection { nodes: [Issue], pageInfo: PageInfo!, totalCount: Int! }
type Repository {
  issue(number: Int!): Issue
  issues(
    states: [IssueState!], labels: [String!], orderBy: IssueOrder, first: Int, after: String
  ): IssueConnection!
}
type Query { repository(owner: String!, name: String!): Repository }
"""
_CONNECTIONS = ("issues", "labels", "comments")


@cache
def _checked(query, has_issue_types):
    text = SCHEMA if has_issue_types else SCHEMA.replace("issueType: IssueType", "")
    schema, document = graphql.build_schema(text), graphql.parse(query)
    return schema, document, graphql.validate(schema, document)


def points(query, variables):
    """Each connection takes a request for every node that can lie above it."""
    _, document, _ = _checked(query, True)
    fragments = {one.name.value: one for one in document.definitions if one.name}
    requests = nodes = 0

    def walk(parent, above):
        nonlocal requests, nodes
        for one in parent.selection_set.selections if parent.selection_set else ():
            if isinstance(one, graphql.FragmentSpreadNode):
                walk(fragments[one.name.value], above)
            elif one.name.value in _CONNECTIONS:
                [first] = (given.value for given in one.arguments if given.name.value == "first")
                size = graphql.value_from_ast_untyped(first, variables)
                assert 1 <= size <= 100
                requests, nodes = requests + above, nodes + above * size
                walk(one, above * size)
            else:
                walk(one, above)

    walk(graphql.get_operation_ast(document), 1)
    assert nodes <= MAX_NODES
    return max(round(requests / 100), 1)


def _connection(items, shape):
    def page(_, first, after=None):
        start = int(after or 0)
        return {
            "nodes": [shape(item) for item in items[start : start + first]],
            "pageInfo": {"hasNextPage": start + first < len(items), "endCursor": start + first},
            "totalCount": len(items),
        }

    return page


def _written(item, url):
    kind = "Bot" if item.author.endswith("[bot]") else "User"
    return {
        "author": {"__typename": kind, "login": item.author.removesuffix("[bot]")},
        "body": item.body or "",
        "url": url,
        "createdAt": item.created_at,
        "updatedAt": item.updated_at or item.created_at,
    }


def _issue(issue):
    def comment(one):
        url = f"{issue.html_url}#issuecomment-{one.id}"
        return _written(one, url) | {"fullDatabaseId": str(one.id)}

    return _written(issue, issue.html_url) | {
        "number": issue.number,
        "title": issue.title,
        "state": issue.state.upper(),
        "locked": issue.locked,
        "issueType": issue.type and {"name": issue.type},
        "labels": _connection(issue.labels, lambda name: {"name": name}),
        "comments": _connection(issue.comments, comment),
    }


def _repository(issues, name):
    def is_here(issue):
        return issue.repository == name and not (issue.deleted or issue.is_pull_request)

    def one(_, number):
        if not ((issue := issues.get((name, number))) and is_here(issue)):
            raise LookupError(f"Could not resolve to an Issue with the number of {number}.")
        return _issue(issue)

    def many(info, states, labels, first, after=None, **order):
        assert order == {"orderBy": {"field": "CREATED_AT", "direction": "DESC"}}
        found = [
            issue
            for issue in reversed(issues.values())
            if is_here(issue) and issue.state.upper() in states
            if labels is None or set(labels) & set(issue.labels)
        ]
        return _connection(found, _issue)(info, first, after)

    return {"issue": one, "issues": many}


def answer(issues, repositories, query, variables, has_issue_types):
    def repository(_, owner, name):
        if f"{owner}/{name}" not in repositories:
            raise LookupError(f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return _repository(issues, f"{owner}/{name}")

    schema, document, errors = _checked(query, has_issue_types)
    if errors:
        assert not has_issue_types, errors
        return {"errors": [error.formatted for error in errors]}
    root = {"repository": repository}
    result = graphql.execute_sync(schema, document, root, variable_values=variables)
    if not result.errors:
        return {"data": result.data}
    [error] = result.errors
    assert type(error.original_error) is LookupError, error
    return {"data": result.data, "errors": [error.formatted | {"type": "NOT_FOUND"}]}
