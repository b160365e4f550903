"""What a contest found, fit to publish: the standings, the report and the feedback pages."""
