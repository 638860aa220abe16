# The provider writes the archive and then reads it back to hash it, while the other instance
# may be writing it anew. Ten instances hit often, and two is the least that can.
module "function" {
  source   = "./function"
  for_each = toset(["orders", "refunds"])
}

output "checksums" {
  value = length(distinct([for function in module.function : function.checksum]))
}
