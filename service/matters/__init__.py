"""What the service keeps and runs, apart from HTTP: matters, keys, queues and jobs."""
