resource "pagerduty_user" "it" {
  name  = "On call"
  email = "on-call@orchard.example"
}

resource "pagerduty_escalation_policy" "it" {
  name = "Harvest"

  rule {
    escalation_delay_in_minutes = 10

    target {
      type = "user_reference"
      id   = pagerduty_user.it.id
    }
  }
}

resource "pagerduty_service" "it" {
  name              = "Shop"
  escalation_policy = pagerduty_escalation_policy.it.id
}
