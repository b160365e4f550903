"""`report.html`: what a contest found, fit to publish."""
