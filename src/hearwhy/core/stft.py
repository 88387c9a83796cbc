"""What the spectrogram view and the networks that read it agree on. The frames are Whisper's."""

RATE = 16_000
SIZE = 400
HOP = 160
BINS = SIZE // 2 + 1
SPEECH_RMS = 0.1  # every recording is brought to this level
SPEECH_FRAME_DB = 24.8  # a frame at that level, summed over its bins
FLOOR_DB = -43.0  # per bin: white noise 45 dB below the speech
