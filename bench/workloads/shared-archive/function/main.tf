data "archive_file" "code" {
  type        = "zip"
  output_path = "${path.module}/code.zip"

  source {
    filename = "handler.py"
    content  = "pass"
  }
}

output "checksum" {
  value = data.archive_file.code.output_sha
}
