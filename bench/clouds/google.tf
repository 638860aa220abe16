resource "google_project_service" "it" {
  service = "compute.googleapis.com"
}

resource "google_service_account" "it" {
  account_id   = "shop-worker"
  display_name = "Shop worker"
}

resource "google_project_iam_member" "it" {
  project = "offline-project"
  role    = "roles/logging.logWriter"
  member  = "user:ops@example.com"
}

resource "google_storage_bucket" "it" {
  name     = "shop-uploads"
  location = "EU"
  labels   = { team = "shop" }
  versioning {
    enabled = true
  }
}

resource "google_storage_bucket_iam_member" "it" {
  bucket = google_storage_bucket.it.name
  role   = "roles/storage.objectViewer"
  member = "user:ops@example.com"
}

resource "google_storage_bucket_object" "it" {
  bucket  = google_storage_bucket.it.name
  name    = "notes/today.txt"
  content = "hello"
}

resource "google_compute_network" "it" {
  name                    = "shop"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "it" {
  name          = "web"
  network       = google_compute_network.it.id
  ip_cidr_range = "10.0.0.0/24"
}

resource "google_compute_firewall" "it" {
  name          = "web"
  network       = google_compute_network.it.name
  source_ranges = ["10.0.0.0/8"]
  allow {
    protocol = "tcp"
    ports    = ["443"]
  }
}

resource "google_compute_address" "it" {
  name = "front"
}

resource "google_compute_router" "it" {
  name    = "out"
  network = google_compute_network.it.id
}

resource "google_compute_router_nat" "it" {
  name                               = "out"
  router                             = google_compute_router.it.name
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}

resource "google_compute_instance" "it" {
  name         = "web"
  machine_type = "e2-small"
  tags         = ["web"]
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    subnetwork = google_compute_subnetwork.it.id
    access_config {}
  }
}

resource "google_container_cluster" "it" {
  name                     = "shop"
  location                 = "us-central1"
  initial_node_count       = 1
  remove_default_node_pool = true
}

resource "google_container_node_pool" "it" {
  name       = "workers"
  cluster    = google_container_cluster.it.id
  node_count = 1
  node_config {
    machine_type = "e2-medium"
  }
}

resource "google_sql_database_instance" "it" {
  name             = "orders"
  database_version = "POSTGRES_15"
  settings {
    tier = "db-f1-micro"
  }
}

resource "google_pubsub_topic" "it" {
  name = "orders"
}

resource "google_bigquery_dataset" "it" {
  dataset_id = "sales"
  location   = "EU"
}

resource "google_secret_manager_secret" "it" {
  secret_id = "password"
  replication {
    user_managed {
      replicas {
        location = "us-central1"
      }
    }
  }
}

resource "google_dns_record_set" "it" {
  managed_zone = google_dns_managed_zone.support.name
  name         = "www.example.com."
  type         = "A"
  ttl          = 300
  rrdatas      = ["192.0.2.1"]
}

resource "google_dns_managed_zone" "support" {
  name     = "shop"
  dns_name = "example.com."
}
