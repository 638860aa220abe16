"""Google Cloud has no emulator, only the variables that let its providers be configured."""

from tfrepro.emulators.declaration import Declaration

DECLARATION = Declaration(
    providers=("hashicorp/google", "hashicorp/google-beta"),
    placeholders={
        "GOOGLE_OAUTH_ACCESS_TOKEN": "offline",
        "GOOGLE_PROJECT": "offline-project",
        "GOOGLE_REGION": "us-central1",
        "GOOGLE_ZONE": "us-central1-a",
    },
)
