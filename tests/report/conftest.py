import os

# They need Chromium. `make test-all` asks for them.
collect_ignore = [] if os.environ.get("COPULANET_TEST_ALL") else ["browser"]
