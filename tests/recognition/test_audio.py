import struct

import av
import numpy as np
import pytest
import soundfile

from personas.files import InputError
from recognition.audio import SAMPLE_RATE, audio_seconds, quantise, read_audio, write_audio


def tone(rate, seconds=1):
    return 0.4 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)


@pytest.mark.parametrize(("rate", "name"), [(8000, "a.wav"), (44100, "a.flac"), (48000, "a.aiff"), (16000, "a.WAV")])
def test_any_rate_in_stereo_becomes_the_same_mono_clip(tmp_path, rate, name):
    soundfile.write(tmp_path / name, np.stack([2 * tone(rate), 0 * tone(rate)], axis=1), rate)
    samples = read_audio(tmp_path / name)
    assert (samples.dtype, samples.shape) == (np.float32, (SAMPLE_RATE,))
    assert np.abs(samples - tone(SAMPLE_RATE))[200:-200].max() < 0.002


def sweep(rate):
    return 0.4 * np.sin(2 * np.pi * 100 * (1 + np.arange(3 * rate) / rate) ** 2)


def assert_is_the_sweep(path):
    assert audio_seconds(path) == pytest.approx(3, abs=0.03)
    for start, seconds in (0, 3), (0.1, 1), (1.5, 1):
        wanted = sweep(SAMPLE_RATE)[int(start * SAMPLE_RATE) :][: seconds * SAMPLE_RATE]
        assert np.abs(read_audio(path, start, seconds) - wanted)[200:-200].mean() < 0.01


def write_sweep(path, container, codec, rate, times=1, **options):
    with av.open(str(path), "w", format=container, options=options) as file:
        stream = file.add_stream(codec, rate=rate, layout="stereo")
        frame = av.AudioFrame.from_ndarray(np.tile(sweep(rate), (2, times)).astype(np.float32), "fltp", "stereo")
        frame.sample_rate, frame.pts = rate, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.parametrize(
    ("container", "codec", "rate"), [("ipod", "aac", 44100), ("ipod", "alac", 48000), ("ogg", "libopus", 48000)]
)
def test_a_container_and_its_parts_give_the_samples_that_were_encoded(tmp_path, container, codec, rate):
    write_sweep(tmp_path / "memo", container, codec, rate)
    assert_is_the_sweep(tmp_path / "memo")


@pytest.mark.parametrize(("name", "rate"), [("a.mp3", 44100), ("a.mp3", 8000), ("a.ogg", 22050)])
def test_mp3_and_vorbis_do_too(tmp_path, name, rate):
    soundfile.write(tmp_path / name, sweep(rate), rate, compression_level=0)
    assert_is_the_sweep(tmp_path / name)


def test_a_recording_that_does_not_state_its_length_is_read_whole(tmp_path):
    write_sweep(tmp_path / "chromium.webm", "webm", "libopus", 48000, live="1")
    write_sweep(tmp_path / "safari.mp4", "mp4", "aac", 48000, movflags="empty_moov", frag_duration="500000")
    for name in "a.wav", "a.flac":
        soundfile.write(tmp_path / name, sweep(SAMPLE_RATE), SAMPLE_RATE)
    loud_start = np.pad(np.random.default_rng(0).uniform(-0.5, 0.5, 44100), (0, 2 * 44100))
    soundfile.write(tmp_path / "a.mp3", loud_start, 44100, bitrate_mode="VARIABLE", compression_level=0.5)
    wav, flac, mp3 = ((tmp_path / name).read_bytes() for name in ("a.wav", "a.flac", "a.mp3"))
    (tmp_path / "a.wav").write_bytes(wav[:40] + bytes(4) + wav[44:])
    (tmp_path / "piped.wav").write_bytes(wav[:40] + b"\xff" * 4 + wav[44:])
    (tmp_path / "a.flac").write_bytes(flac[:22] + bytes(4) + flac[26:])
    (tmp_path / "a.mp3").write_bytes(mp3[mp3.index(b"\xff\xfb", 100) :])  # without the frame that counts the others
    for path in tmp_path.iterdir():
        assert len(read_audio(path)) / SAMPLE_RATE == pytest.approx(3, abs=0.06), path.name


def test_a_file_with_less_than_its_header_promises_is_refused(tmp_path):
    write_sweep(tmp_path / "a.m4a", "ipod", "aac", 44100)
    write_sweep(tmp_path / "b.m4a", "ipod", "aac", 44100, movflags="faststart")
    for name in "a.wav", "a.aiff", "a.flac":
        soundfile.write(tmp_path / name, sweep(SAMPLE_RATE), SAMPLE_RATE)
    for path in list(tmp_path.iterdir()):
        read_audio(path)
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        with pytest.raises(InputError, match=f"{path.name}: is cut off"):
            read_audio(path)


def test_a_trimmed_m4a_gives_what_its_edit_list_keeps(tmp_path):
    write_sweep(path := tmp_path / "memo.m4a", "ipod", "aac", SAMPLE_RATE, times=3, movie_timescale="1000")
    data = bytearray(path.read_bytes())
    struct.pack_into(">II", data, data.index(b"elst") + 12, 3_000, 1024 + 3 * SAMPLE_RATE)  # its length and its start
    path.write_bytes(data)
    assert_is_the_sweep(path)


@pytest.mark.parametrize(("container", "codec"), [("mp3", "libmp3lame"), ("ipod", "aac"), ("adts", "aac")])
def test_an_encoders_padding_does_not_count_towards_the_limit(tmp_path, container, codec):
    write_sweep(tmp_path / "clip", container, codec, 8000, times=10)
    assert len(read_audio(tmp_path / "clip")) == 30 * SAMPLE_RATE


def test_what_is_written_reads_back_and_loud_samples_do_not_wrap(tmp_path):
    samples = (3 * tone(SAMPLE_RATE)).astype(np.float32)
    write_audio(tmp_path / "new" / "a.flac", samples)
    assert np.array_equal(read_audio(tmp_path / "new" / "a.flac"), quantise(samples))
    assert np.abs(quantise(samples) - samples.clip(-1, 1)).max() < 1e-4


def test_a_long_file_is_refused_but_a_part_of_it_is_read(tmp_path):
    path = tmp_path / "long.wav"
    soundfile.write(path, np.repeat(np.arange(31) / 64, SAMPLE_RATE), SAMPLE_RATE)
    with pytest.raises(InputError, match=r"long\.wav: lasts 31\.00 s, over the limit of 30 s"):
        read_audio(path)
    assert np.array_equal(read_audio(path, 5, 2), np.repeat([5 / 64, 6 / 64], SAMPLE_RATE))
    assert len(read_audio(path, 1)) == 30 * SAMPLE_RATE
    with pytest.raises(InputError, match="ends before the offset"):
        read_audio(path, 40)


def test_files_that_are_not_audio_are_refused_by_name(tmp_path):
    (tmp_path / "text.wav").write_text("hello")
    (tmp_path / "empty.raw").touch()
    soundfile.write(tmp_path / "nan.wav", np.full(100, np.nan), SAMPLE_RATE, subtype="FLOAT")
    soundfile.write(tmp_path / "a.wav", tone(SAMPLE_RATE), SAMPLE_RATE)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile a.wav\n")
    for name in "text.wav", "empty.raw", "nan.wav", "list.wav", "missing.wav":
        with pytest.raises(InputError, match=name):
            read_audio(tmp_path / name)
