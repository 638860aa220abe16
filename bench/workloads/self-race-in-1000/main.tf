# This is thinned by chance on purpose, so that its rate follows from that of self-race-of-2,
# about 1 in 125. Measuring 1 in 1,000 directly would take tens of thousands of runs.
resource "null_resource" "cluster" {}

data "null_data_source" "dice" {}

data "null_data_source" "node" {
  for_each = toset([for n in range(data.null_data_source.dice.random % 8 == 0 ? 2 : 1) : "node-${n}"])

  lifecycle {
    postcondition {
      condition     = self.has_computed_default != ""
      error_message = "Cluster ${null_resource.cluster.id} has a node that is not ready."
    }
  }
}
