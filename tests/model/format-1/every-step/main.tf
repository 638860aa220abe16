output "a" {
  value = "first"
}
