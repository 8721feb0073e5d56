"""What the API's endpoints have in common. The endpoints themselves are in each app's `api` module."""
