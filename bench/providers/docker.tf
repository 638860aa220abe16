resource "docker_image" "it" {
  name = "nginx:1.27"
}

resource "docker_network" "it" {
  name = "orchard"
}

resource "docker_container" "it" {
  name  = "shop"
  image = docker_image.it.image_id
}
