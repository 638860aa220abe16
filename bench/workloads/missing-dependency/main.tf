resource "local_file" "settings" {
  filename = "settings.conf"
  content  = "port = 8080\n"
}

# It lacks a depends_on, and mostly gets away with that.
resource "terraform_data" "service" {
  provisioner "local-exec" {
    command = "sleep 0.044; cat settings.conf"
  }
}
