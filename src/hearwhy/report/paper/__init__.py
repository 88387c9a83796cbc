"""A study's tables and figures as files for a paper. Like its report, they tell of no group under five speakers."""
