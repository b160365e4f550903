"""The viewer and the report, in headless Chromium."""
