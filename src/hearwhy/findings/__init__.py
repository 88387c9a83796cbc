"""The evidence on a study or a recording: all that a page may say."""
