"""PNG, JPEG and WebP files."""

from io import BytesIO

from PIL import ExifTags, Image, ImageOps

from glossline import limits
from glossline.documents.reading import Page, fitted
from glossline.errors import Park

FORMATS = ("PNG", "JPEG", "WEBP")

# The EXIF orientations that turn a picture on its side.
_SIDEWAYS = (5, 6, 7, 8)
# A logo or a banner in an e-mail has a side shorter than this. A photographed page has none.
_LEAST_SIDE_OF_A_PAGE = 400

Image.MAX_IMAGE_PIXELS = None  # `limits.FILE_PIXELS` takes the place of Pillow's own limit.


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
