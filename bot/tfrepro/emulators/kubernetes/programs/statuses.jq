# From a watch event, the path and the patch that make its object look finished, if it does not yet.
def holding(types): [{type: types, status: "True", lastTransitionTime: (now | todate)}];

def replicas:
  {observedGeneration: .metadata.generation}
  + ({replicas: .spec.replicas} | .readyReplicas = .replicas | .availableReplicas = .replicas);

def finished:
  if .kind == "ReplicaSet" or .kind == "ReplicationController" then
    replicas + {fullyLabeledReplicas: .spec.replicas}
  elif .kind == "StatefulSet" then
    "\(.metadata.name)-\(.metadata.generation)" as $revision
    | replicas + {currentReplicas: .spec.replicas, updatedReplicas: .spec.replicas,
                  currentRevision: $revision, updateRevision: $revision}
  elif .kind == "DaemonSet" then
    {observedGeneration: .metadata.generation, desiredNumberScheduled: 1, currentNumberScheduled: 1,
     updatedNumberScheduled: 1, numberReady: 1, numberAvailable: 1}
  elif .kind == "Job" then
    select(.status.completionTime or .spec.suspend | not)
    | {startTime: (now | todate), completionTime: (now | todate), succeeded: (.spec.completions // 1),
       conditions: holding("SuccessCriteriaMet", "Complete")}
  elif .kind == "Pod" then
    select(.status.phase == "Pending")
    | if .metadata.annotations["helm.sh/hook"] then {phase: "Succeeded"}
      else {phase: "Running", conditions: holding("Initialized", "ContainersReady", "Ready")} end
  elif .kind == "PersistentVolume" then
    {phase: "Available"}
  elif .kind == "PersistentVolumeClaim" then
    {phase: "Bound"}
  else
    select(.kind == "Ingress" or .spec.type == "LoadBalancer")
    | select(.status.loadBalancer.ingress | not)
    | {loadBalancer: {ingress: [{ip: "192.0.2.1", hostname: "balancer.example.com"}]}}
  end;

select(.type == "ADDED" or .type == "MODIFIED") | .object
| finished as $status
# The server leaves zeros out.
| select(. as $object | any($status | to_entries[]; .value != ($object.status[.key] // 0)))
| (.metadata | if .namespace then "/namespaces/\(.namespace)" else "" end) as $namespace
| "\($namespace)/\($plural)/\(.metadata.name)/status \({status: $status} | tojson)"
