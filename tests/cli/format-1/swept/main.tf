resource "null_resource" "a" {}

locals {
  size = ["Größe"][1]
}
