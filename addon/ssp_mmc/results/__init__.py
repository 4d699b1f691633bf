"""What has happened since switching on."""
