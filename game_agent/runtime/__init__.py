"""What every other part stands on: threads, patches, imports, forks, faults, the link and the outbox."""
