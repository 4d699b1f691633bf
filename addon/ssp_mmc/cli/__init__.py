"""The `ssp-mmc` command."""
