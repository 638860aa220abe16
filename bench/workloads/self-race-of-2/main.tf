resource "null_resource" "cluster" {}

data "null_data_source" "node" {
  for_each = toset([for n in range(2) : "node-${n}"])

  lifecycle {
    postcondition {
      condition     = self.has_computed_default != ""
      error_message = "Cluster ${null_resource.cluster.id} has a node that is not ready."
    }
  }
}
