"""Today's best cards for an exam, and what studying them will bring."""
