"""Samples: decoding, finding the speech, quality, augmentation and simulation."""
