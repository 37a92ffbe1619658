"""What a deployed assistant needs. Nothing here imports Ray."""
