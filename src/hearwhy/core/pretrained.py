"""The checkpoints that hearwhy names by itself."""

RECOGNISER = "openai/whisper-base"
ALIGNER = "openai/whisper-tiny"
VOICE_ENCODER = "openai/whisper-tiny"  # under the built-in ratings
TEXT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"

# With those of the built-in recipes, each at one commit, so that a change on the hub cannot change a result.
REVISIONS = {
    "facebook/wav2vec2-base-960h": "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
    "google/vit-base-patch16-224": "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3",
    "microsoft/resnet-18": "65a5785d9156231087c481e0c7dd33a5ff6f7e3e",
    "microsoft/resnet-50": "34c2154c194f829b11125337b98c8f5f9965ff19",
    "MIT/ast-finetuned-audioset-10-10-0.4593": "f826b80d28226b62986cc218e5cec390b1096902",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
