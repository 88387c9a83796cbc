"""Clinical measures. No network lives here: learned segmenters and raters are passed in."""
