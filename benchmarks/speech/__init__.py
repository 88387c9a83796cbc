"""Transcripts and naming. Run these from benchmarks/, as modules: python -m speech.verbatim"""
