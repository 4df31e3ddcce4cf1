"""PNG, JPEG and WebP files, and the size at which any page is shown to a model."""

from io import BytesIO
from math import sqrt

from PIL import ExifTags, Image, ImageOps

from glossline import limits
from glossline.documents.reading import Page
from glossline.errors import Park

FORMATS = ("PNG", "JPEG", "WEBP")

# An A4 page at 120 dpi, which costs about 1,800 tokens. Every engine takes a picture of this size.
_MOST_PIXELS = 1_400_000
_LONGEST_SIDE = 2_576
_JPEG_QUALITY = 85
# The EXIF orientations that turn a picture on its side.
_SIDEWAYS = (5, 6, 7, 8)
# A logo or a banner in an e-mail has a side shorter than this. A photographed page has none.
_LEAST_SIDE_OF_A_PAGE = 400

Image.MAX_IMAGE_PIXELS = None  # `limits.FILE_PIXELS` takes the place of Pillow's own limit.


def fitted(width: float, height: float) -> tuple[int, int]:
    """The largest size of this shape that is sent to a model."""
    scale = min(sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def as_jpeg(image: Image.Image) -> bytes:
    output = BytesIO()
    image.save(output, "JPEG", quality=_JPEG_QUALITY)
    return output.getvalue()


class PicturePage:
    """A picture file, as one page."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._stored_size = self._open().size
        pixels = self._stored_size[0] * self._stored_size[1]
        if pixels > limits.FILE_PIXELS:
            message = f"The picture has {pixels:,} pixels; the limit is {limits.FILE_PIXELS:,}."
            raise Park("file_too_large", message)

    @property
    def is_small(self) -> bool:
        return min(self._stored_size) < _LEAST_SIDE_OF_A_PAGE

    def read(self, number: int) -> Page:
        image = self.draw()  # Only decoding shows that a picture is damaged.
        darkest, lightest = image.convert("L").getextrema()
        return Page(number, "", image.size, needs_picture=darkest != lightest)

    def draw(self) -> Image.Image:
        """The picture upright, on white, and shrunk if it is larger than a model needs."""
        image = self._open()
        size = min(image.size, fitted(*image.size))
        image.draft("RGB", size)  # A JPEG is then decoded at a fraction of its size.
        if image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS:
            size = (size[1], size[0])
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "I;16":  # Converting 16-bit grey would cut off all but the darkest.
            image = image.point(lambda shade: shade / 256)
        image = image.convert("RGBA")  # On its own line, so that the original is freed.
        image = image.resize(size, Image.Resampling.LANCZOS)
        white = Image.new("RGBA", size, "white")
        return Image.alpha_composite(white, image).convert("RGB")

    def _open(self) -> Image.Image:
        return Image.open(BytesIO(self._data), formats=FORMATS)
