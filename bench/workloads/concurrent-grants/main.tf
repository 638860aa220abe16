# The provider locks the role of a grant and not its schema. Two grants that start together
# hit often. Here the second waits for its role, by when the first is nearly always over.
terraform {
  required_providers {
    postgresql = { source = "cyrilgdn/postgresql" }
  }
}

provider "postgresql" {
  host     = "localhost"
  username = "postgres"
  password = "postgres"
  sslmode  = "disable"
}

resource "postgresql_grant" "monitor" {
  database    = "postgres"
  schema      = "public"
  object_type = "schema"
  role        = "pg_monitor"
  privileges  = ["USAGE"]
}

resource "postgresql_role" "reader" {
  name = "reader"
}

resource "postgresql_grant" "reader" {
  database    = "postgres"
  schema      = "public"
  object_type = "schema"
  role        = postgresql_role.reader.name
  privileges  = ["USAGE"]
}
