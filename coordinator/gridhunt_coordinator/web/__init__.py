"""The HTTP API, the dashboard and the metrics. They read the store through a LocalClient, as any command does."""
