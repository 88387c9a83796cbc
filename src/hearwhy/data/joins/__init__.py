"""Tables beside a manifest, whose rows are joined to its recordings: a sheet of speakers, and features."""
