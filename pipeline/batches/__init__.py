"""Many questions at once: their files, the journal that lets a job resume, and the cluster."""
