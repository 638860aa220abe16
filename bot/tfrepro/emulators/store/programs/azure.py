"""The conventions of Azure's Resource Manager. A key is the path, in any case."""

import base64
import json
import re

from werkzeug.wrappers import Request, Response

from tfrepro.emulators.store.programs import azure_data_planes as data_planes
from tfrepro.emulators.store.programs.store import (
    Lacking,
    Object,
    Store,
    body_of,
    filled,
    merged,
    reply,
    spelt,
)

# The resource providers that the subscription has registered.
_NAMESPACES = """
Microsoft.AVS Microsoft.ApiManagement Microsoft.AppConfiguration Microsoft.AppPlatform
Microsoft.Authorization Microsoft.Automation Microsoft.Blueprint Microsoft.BotService
Microsoft.Cache Microsoft.Cdn Microsoft.CognitiveServices Microsoft.Compute
Microsoft.ContainerInstance Microsoft.ContainerRegistry Microsoft.ContainerService
Microsoft.CostManagement Microsoft.CustomProviders Microsoft.DBforMariaDB Microsoft.DBforMySQL
Microsoft.DBforPostgreSQL Microsoft.DataFactory Microsoft.DataLakeAnalytics Microsoft.DataLakeStore
Microsoft.DataMigration Microsoft.DataProtection Microsoft.Databricks
Microsoft.DesktopVirtualization Microsoft.DevSpaces Microsoft.DevTestLab Microsoft.Devices
Microsoft.DocumentDB Microsoft.EventGrid Microsoft.EventHub Microsoft.GuestConfiguration
Microsoft.HDInsight Microsoft.HealthcareApis Microsoft.KeyVault Microsoft.Kusto Microsoft.Logic
Microsoft.MachineLearningServices Microsoft.Maintenance Microsoft.ManagedIdentity
Microsoft.ManagedServices Microsoft.Management Microsoft.Maps Microsoft.MarketplaceOrdering
Microsoft.Media Microsoft.MixedReality Microsoft.Network Microsoft.NotificationHubs
Microsoft.OperationalInsights Microsoft.OperationsManagement Microsoft.PolicyInsights
Microsoft.PowerBIDedicated Microsoft.RecoveryServices Microsoft.Relay Microsoft.Resources
Microsoft.Search Microsoft.Security Microsoft.SecurityInsights Microsoft.ServiceBus
Microsoft.ServiceFabric Microsoft.ServiceFabricMesh Microsoft.SignalRService Microsoft.Sql
Microsoft.Storage Microsoft.StreamAnalytics Microsoft.TimeSeriesInsights Microsoft.Web
microsoft.insights
"""
_CALLER = "00000000-0000-4000-8000-000000000004"
_OWN_IDENTITY = {"identity": {"principalId": "{uuid}", "tenantId": data_planes.TENANT}}
_OPERATION = "/operations/done"
_CODES = {400: "BadRequest", 404: "ResourceNotFound"}


def token(tenant: str, client: str) -> Object:
    """Providers read the claims, and check no signature."""
    claims = {"oid": _CALLER, "tid": tenant, "appid": client, "exp": 2**32}
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims, {}))
    text = b".".join(base64.urlsafe_b64encode(part).rstrip(b"=") for part in parts).decode()
    times = {"expires_in": "86400", "expires_on": str(2**32), "not_before": "0"}
    return {"access_token": text, "token_type": "Bearer", **times}


def type_of(path: str) -> str:
    """Such as `Microsoft.Network/virtualNetworks/subnets`."""
    namespace, *rest = re.split("(?i)/providers/", path)[-1].split("/")
    return "/".join((namespace, *rest[::2]))


class AzureStore(Store):
    def login(self, request: Request) -> Response | None:
        if request.host.startswith("login.") and request.path.endswith("/token"):
            return reply(token(request.path.split("/")[1], request.form.get("client_id", _CALLER)))
        if re.fullmatch(r"/subscriptions/[^/]+/providers", request.path):
            # Releases before 4 fail unless each that they would register is listed.
            names = _NAMESPACES.split()
            known = [{"namespace": name, "registrationState": "Registered"} for name in names]
            return reply({"value": known})
        if request.path == "/metadata/endpoints":
            # With no list of regions, a provider takes any.
            return self.error(404, "no metadata")
        if request.host.startswith("graph.") and request.path.endswith("/servicePrincipals"):
            # Older releases look their own id up, and do not read the token's.
            own = {"id": _CALLER, "objectId": _CALLER, "objectType": "ServicePrincipal"}
            return reply({"value": [own]})
        return None

    def error(self, status: int, message: str) -> Response:
        return reply({"error": {"code": _CODES[status], "message": message}}, status)

    def serve(self, request: Request) -> Response:
        if ".vault." in request.host:
            return data_planes.vault(self, request)
        if ".core." in request.host:
            return data_planes.storage(self, request)
        if not request.host.startswith("management."):
            raise Lacking
        path = re.sub("/+", "/", request.path).strip("/")
        if request.method in ("GET", "HEAD"):
            return self._read(path, request)
        if request.method == "DELETE":
            self.remove(path.lower())
            return self._done({}, request)
        if request.method in ("PUT", "PATCH"):
            return self._write(path, request)
        if (answer := self.canned(request.method, path)) is None:
            return self._read_back(path)
        return reply(answer) if answer else self._done({}, request)

    def _held(self, path: str) -> Object | None:
        if (held := self.objects.get(path.lower())) is None:
            canned = self.canned("GET", path)
            return None if canned is None else self._whole(path, canned)
        return held

    def _absent(self, path: str) -> Response:
        return self.error(404, f"The Resource '/{path}' was not found.")

    def _read(self, path: str, request: Request) -> Response:
        if f"/{path}" == _OPERATION:
            return reply({"status": "Succeeded"}, Retry_After="0")
        if (held := self._held(path)) is not None:
            return reply(held)
        if len(path.split("/")) % 2 == 0:
            return self._absent(path)
        condition = request.args.get("$filter", "")
        role = re.fullmatch("roleName eq '(.+)'", condition)
        if role and "find any role" in self.does(path):
            return reply({"value": [self._role(role[1])]})
        return reply({"value": self._listed(path.lower(), condition)})

    def _role(self, name: str) -> Object:
        """One that was defined, or else a built-in one of that name."""
        path = spelt("providers/Microsoft.Authorization/roleDefinitions/{uuid}", name)
        for held in self.objects.values():
            if held.get("properties", {}).get("roleName") == name:
                return held
        self.objects[path.lower()] = self._whole(path, {"properties": {"roleName": name}})
        return self.objects[path.lower()]

    def _listed(self, key: str, condition: str) -> list[Object]:
        """A list takes in what lies deeper in its scope, as a subscription's does its groups'."""
        scope = re.sub(r"/(?:providers/[^/]+/[^/]+|resources)$", "", key)
        if scope == key:
            return self.children(key)
        wanted = dict(re.findall(r"(\w+) eq '([^']*)'", condition.lower()))
        kind = wanted.get("resourcetype") if key.endswith("/resources") else type_of(key)
        return [
            held
            for at, held in sorted(self.objects.items())
            if at.startswith(f"{scope}/")
            and (held["type"].lower() == kind if kind else held["type"].count("/") == 1)
            and wanted.get("name") in (None, held["name"].lower())
        ]

    def _read_back(self, path: str) -> Response:
        """What holds secrets is written with PUT, and read with POST to `.../list`."""
        parent, _, action = path.rpartition("/")
        if action != "list":
            raise Lacking
        return reply(self._held(parent) or self._whole(parent, {}))

    def _write(self, path: str, request: Request) -> Response:
        sent = body_of(request)
        if request.method == "PATCH":
            if (held := self._held(path)) is None:
                return self._absent(path)
            # Tags are replaced as a whole.
            sent = merged(held, sent) | {name: sent[name] for name in sent.keys() & {"tags"}}
        does, properties = self.does(path), sent.get("properties", {})
        if "drop empty properties" in does:
            sent["properties"] = {name: value for name, value in properties.items() if value != {}}
        if "take tier from name" in does:
            sent["sku"]["tier"] = sent["sku"]["name"].partition("_")[0]
        if "split site config" in does and "siteConfig" in properties:
            web = f"{path}/config/web"
            self.objects[web.lower()] = self._whole(web, {"properties": properties["siteConfig"]})
        self.objects[path.lower()] = self._whole(path, sent)
        status = 201 if "answer 201" in does else 200
        return self._done(self.objects[path.lower()], request, status)

    def _whole(self, path: str, sent: Object) -> Object:
        path = re.sub("(?i)/resourcegroups/", "/resourceGroups/", path)
        own = {"id": f"/{path}", "name": path.rpartition("/")[2], "type": type_of(path)}
        if "SystemAssigned" in str((sent.get("identity") or {}).get("type")):
            sent = filled(sent, spelt(_OWN_IDENTITY, path))
        return self.completed(path, sent | own)

    def _done(self, result: Object, request: Request, status: int = 200) -> Response:
        # Without both headers a provider waits ten seconds before it asks whether the work is done.
        operation = f"https://{request.host}{_OPERATION}"
        return reply(result, status, Retry_After="0", Azure_AsyncOperation=operation)


STORE = AzureStore
