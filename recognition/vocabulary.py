"""Whisper's tokens for one language."""

from whisper.model import Whisper
from whisper.tokenizer import LANGUAGES, get_tokenizer

from personas.files import InputError
from recognition.token_tree import Tokens

UNSPACED = frozenset({"ja", "lo", "my", "th", "yue", "zh"})  # Whisper begins other languages' text with a space
PRIMER_TOKENS = 80  # of each part of a primer; with the longest hypothesis, both fit in Whisper's 448


class Vocabulary:
    """The prompt, the tokens that a transcript may use, and the way between text and tokens."""

    def __init__(self, model: Whisper, language: str) -> None:
        if language not in list(LANGUAGES)[: max(model.num_languages, 99)]:
            raise InputError(f"Whisper has no language {language!r}; give a code such as en, es or it")
        if language != "en" and not model.is_multilingual:
            raise InputError(f"this Whisper knows only English; for {language!r} give a multilingual one, such as base")
        tokenizer = get_tokenizer(model.is_multilingual, num_languages=model.num_languages, language=language)
        self.language = language
        self.prompt: Tokens = tuple(tokenizer.sot_sequence_including_notimestamps)
        self.end: int = tokenizer.eot
        self.no_speech: int = tokenizer.no_speech
        self.max_tokens: int = model.dims.n_text_ctx - len(self.prompt)
        self._previous: int = tokenizer.sot_prev
        self._symbols = frozenset(tokenizer.non_speech_tokens)
        self._encoding = tokenizer.encoding
        self._lead = "" if language in UNSPACED else " "

    def encode(self, sentence: str) -> Tokens:
        """A sentence's tokens as Whisper would write it, without the prompt or the end token."""
        sentence = sentence.strip()
        return tuple(self._encoding.encode_ordinary(self._lead + sentence)) if sentence else ()

    def opening(self, earlier: str, begun: str) -> Tokens:
        """The prompt, after the text that came before this window and followed by the start of its transcript."""
        before = (self._previous, *self.encode(earlier)[-PRIMER_TOKENS:]) if earlier else ()
        return (*before, *self.prompt, *self.encode(begun)[-PRIMER_TOKENS:])

    def decode(self, tokens: Tokens) -> str:
        """The text of some tokens. Bytes that are only part of a character become lone surrogates."""
        return str(self._encoding.decode_bytes(tokens).decode(errors="surrogateescape")).strip()

    def piece(self, token: int) -> str:
        """One token's text, with the space that begins a word."""
        return str(self._encoding.decode_single_token_bytes(token).decode(errors="surrogateescape"))

    def is_speech(self, token: int) -> bool:
        """False for time stamps, other special tokens, and the symbols that `whisper.decode` suppresses."""
        return token < self.end and token not in self._symbols
