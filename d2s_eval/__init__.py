"""Settings, start-up, accounts and background jobs: what every other app stands on."""
