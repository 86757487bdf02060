"""What a file's name says about whether it holds audio."""

import os

MEDIA_SUFFIXES = frozenset(
    """
    3gp aac ac3 aif aifc aiff amr ape asf au avi bw64 bwf caf dff dsf dts dv eac3 flac flv m2ts
    m4a m4b m4v mka mkv mov mp1 mp2 mp3 mp4 mpc mpeg mpg mts mxf oga ogg ogv opus ra rf64 rm shn
    snd sph spx tak tta vob voc w64 wav wave webm wma wmv wv
    """.split()
)
# Samples with no header. They cannot be described, but they are recordings all the same.
HEADERLESS_SUFFIXES = frozenset(("alaw", "g722", "gsm", "pcm", "raw", "sln", "ulaw", "vox"))
_OTHER_SUFFIXES = frozenset(
    """
    7z accurip asd bmp bz2 crc css csv cue db doc docx ds_store ffp gif gz heic htm html ico
    index index-journal ini jp2 jpeg jpg js json jsonl lnk log lrc m3u m3u8 md md5 mp7 mpeg7 nfo
    npy npz ods odt par2 parquet pdf pk pkf pls png psd py rar reapeaks rtf sfk sfv sh sha1 sha256
    sha512 sqlite srt st5 svg tar tif tiff toml torrent tsv txt url vtt webp xls xlsx xml xmp xsd
    xspf xz yaml yml zip
    """.split()
)


def is_media_name(name: str) -> bool | None:
    """False for cover art, checksums, notes and the like. None if only the content can tell."""
    suffix = os.path.splitext(f"_{os.path.basename(name)}")[1][1:].lower()
    if suffix in MEDIA_SUFFIXES:
        return True
    return False if suffix in _OTHER_SUFFIXES else None
