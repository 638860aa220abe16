resource "gitlab_group" "it" {
  name = "Farm"
  path = "farm"
}

resource "gitlab_project" "it" {
  name         = "orchard"
  namespace_id = gitlab_group.it.id
}

resource "gitlab_project_variable" "it" {
  project = gitlab_project.it.id
  key     = "SEASON"
  value   = "autumn"
}
