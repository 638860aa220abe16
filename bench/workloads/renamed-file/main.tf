# An edit renames this resource, and nothing orders the old one's removal before the new one's
# creation. The removal takes fewer calls, so it nearly always comes first. One file is the least
# that can hit.
resource "local_file" "motd" {
  filename = "${path.module}/motd"
  content  = "Welcome"
}
