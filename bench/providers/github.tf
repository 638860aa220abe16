resource "github_repository" "it" {
  name        = "orchard"
  description = "Apples"
  visibility  = "private"
}

resource "github_team" "it" {
  name    = "pickers"
  privacy = "closed"
}

resource "github_branch_protection" "it" {
  repository_id  = github_repository.it.node_id
  pattern        = "main"
  enforce_admins = true
}
