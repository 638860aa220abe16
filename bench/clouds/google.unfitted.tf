resource "google_cloud_run_v2_service" "it" {
  name     = "web"
  location = "us-central1"
  template {
    containers {
      image = "gcr.io/shop/web"
    }
  }
}

resource "google_cloud_run_service" "it" {
  name     = "old"
  location = "us-central1"
  template {
    spec {
      containers {
        image = "gcr.io/shop/web"
      }
    }
  }
}

resource "google_pubsub_subscription" "it" {
  name  = "orders"
  topic = "projects/offline-project/topics/orders"
}

resource "google_kms_key_ring" "it" {
  name     = "ring"
  location = "global"
}

resource "google_kms_crypto_key" "it" {
  name     = "key"
  key_ring = google_kms_key_ring.it.id
}

resource "google_artifact_registry_repository" "it" {
  repository_id = "images"
  location      = "us-central1"
  format        = "DOCKER"
}

resource "google_compute_disk" "it" {
  name = "data"
  size = 10
}

resource "google_compute_health_check" "it" {
  name = "web"
  tcp_health_check {
    port = 80
  }
}

resource "google_compute_backend_service" "it" {
  name          = "web"
  health_checks = [google_compute_health_check.it.id]
}

resource "google_project_iam_custom_role" "it" {
  role_id     = "shopReader"
  title       = "Reader"
  permissions = ["iam.roles.list"]
}

resource "google_bigquery_table" "it" {
  dataset_id = "sales"
  table_id   = "orders"
}

resource "google_redis_instance" "it" {
  name           = "cache"
  memory_size_gb = 1
}

resource "google_logging_project_sink" "it" {
  name        = "audit"
  destination = "storage.googleapis.com/logs"
}

resource "google_cloud_scheduler_job" "it" {
  name     = "nightly"
  schedule = "0 3 * * *"
  http_target {
    uri = "https://example.com/"
  }
}

resource "google_monitoring_notification_channel" "it" {
  display_name = "Ops"
  type         = "email"
  labels       = { email_address = "ops@example.com" }
}
