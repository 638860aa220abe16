output "a" {
  value = "a module"
}
