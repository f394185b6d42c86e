"""Train a playbook's scorers from labelled sets and reviewers' decisions."""
