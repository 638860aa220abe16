resource "keycloak_realm" "it" {
  realm = "orchard"
}

resource "keycloak_openid_client" "it" {
  realm_id    = keycloak_realm.it.id
  client_id   = "till"
  access_type = "CONFIDENTIAL"
}

resource "keycloak_role" "it" {
  realm_id = keycloak_realm.it.id
  name     = "picker"
}

resource "keycloak_group" "it" {
  realm_id = keycloak_realm.it.id
  name     = "pickers"
}
