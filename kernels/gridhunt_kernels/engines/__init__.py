"""One folder per engine. An engine imports the shared modules beside this package, never another engine."""
