"""The kinds of sound file that can be read, for those who must know without loading the libraries that read them."""

FORMATS = "WAV, FLAC, MP3, Ogg, M4A, WebM or AIFF"
SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".aac", ".webm", ".aif", ".aiff")
