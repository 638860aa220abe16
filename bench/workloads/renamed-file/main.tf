# An edit renames this resource, and nothing orders the old one's removal before the new one's
# creation. The new one waits for another file, so the removal nearly always comes first.
resource "local_file" "motd" {
  filename = "${path.module}/motd"
  content  = "Welcome"
}
