"""The viewer, the report and the browser seat, in headless Chromium and Firefox."""
