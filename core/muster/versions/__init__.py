"""What has been published under each version, and what differs from it."""
